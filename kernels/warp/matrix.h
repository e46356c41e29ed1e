/* 3x3 matrices by rows, as maps of the plane. */
#pragma once

#include "core/image.h"

CUV_BEGIN_DECLS

/* The product may be one of the factors. */
void cuv_matrix_multiply (const double a[9], const double b[9], double product[9]);
/* Fails if the matrix is singular but for rounding, or the inverse is not finite. */
bool cuv_matrix_invert (const double matrix[9], double inverse[9]);
/* To homogeneous coordinates. */
void cuv_matrix_apply (const double matrix[9], double x, double y, double result[3]);
/* The map from the corners of the unit square, clockwise from the top left, to four points. It is
 * singular or not finite if three of them are on one line. */
void cuv_matrix_from_square (const double points[8], double matrix[9]);

CUV_END_DECLS

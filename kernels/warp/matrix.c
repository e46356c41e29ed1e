#include "warp/matrix.h"

#include <math.h>
#include <string.h>

void
cuv_matrix_multiply (const double a[9], const double b[9], double product[9])
{
  double sums[9] = { 0 };

  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++)
      sums[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  memcpy (product, sums, sizeof sums);
}

bool
cuv_matrix_invert (const double matrix[9], double inverse[9])
{
  double adjugate[9], determinant = 0, terms = 0;
  bool finite = true;

  for (int i = 0; i < 9; i++) {
    const int row = i / 3, column = i % 3, left = (column + 1) % 3, right = (column + 2) % 3;
    const double *upper = matrix + (row + 1) % 3 * 3, *lower = matrix + (row + 2) % 3 * 3;
    const double plus = upper[left] * lower[right], minus = upper[right] * lower[left];

    adjugate[3 * column + row] = plus - minus;
    if (row == 2) {
      determinant += matrix[i] * (plus - minus);
      terms += fabs (matrix[i]) * (fabs (plus) + fabs (minus));
    }
  }
  for (int i = 0; i < 9; i++) {
    inverse[i] = adjugate[i] / determinant;
    finite = finite && isfinite (inverse[i]);
  }
  return finite && fabs (determinant) > 1e-12 * terms;
}

void
cuv_matrix_apply (const double matrix[9], double x, double y, double result[3])
{
  for (int i = 0; i < 3; i++, matrix += 3)
    result[i] = matrix[0] * x + matrix[1] * y + matrix[2];
}

void
cuv_matrix_from_square (const double points[8], double matrix[9])
{
  const double *a = points, *b = points + 2, *c = points + 4, *d = points + 6;
  const double right[] = { b[0] - c[0], b[1] - c[1] }, bottom[] = { d[0] - c[0], d[1] - c[1] };
  /* Zero for a parallelogram, whose map is affine. */
  const double skew[] = { a[0] - d[0] - right[0], a[1] - d[1] - right[1] };
  const double area = right[0] * bottom[1] - right[1] * bottom[0];

  matrix[6] = (skew[0] * bottom[1] - skew[1] * bottom[0]) / area;
  matrix[7] = (right[0] * skew[1] - right[1] * skew[0]) / area;
  matrix[8] = 1;
  for (int axis = 0; axis < 2; axis++) {
    matrix[3 * axis] = b[axis] * (1 + matrix[6]) - a[axis];
    matrix[3 * axis + 1] = d[axis] * (1 + matrix[7]) - a[axis];
    matrix[3 * axis + 2] = a[axis];
  }
}

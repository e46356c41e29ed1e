/* Frames that follow each other, for operations that compare a frame with a history. */
#pragma once

#include "check.h"

/* Makes the picture `scene` with noise of about this share of the scale, at another exposure in
 * some frames, and with a square that moves. Both have one format and size, and may be one. */
void series_next (Check *check, const Picture *scene, int frame, double noise, Picture *picture);

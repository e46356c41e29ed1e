/* NPP's counterparts of the error measures, which the peer `errors` writes where params points. */
#pragma once

typedef struct {
  double norm_inf, norm_l1, norm_l2, relative_inf, relative_l1, relative_l2, dot;
  double max_error, mean_error, max_relative_error, mean_relative_error;
  float quality_index;
  float mse, psnr; /* At 8 bits only. */
} NppErrors;

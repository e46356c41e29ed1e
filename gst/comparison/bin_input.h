/* A bin that is made from a description, as playbin's video-filter and video-sink are, takes for
 * its input the first unlinked pad of its last element that has one. In "cudamedian ! cudacompare"
 * that is the reference, and no frame would ever reach the first input. */
#pragma once

#include <gst/gst.h>

/* If that has happened to this pad, links the bin's input to the pad that was meant. */
void gst_cuda_vision_correct_bin_input (GstPad *reference, gboolean has_reference_file);

/* What an element is about to send from a source pad, going by its input. While it negotiates, the
 * pad's own caps are still the old ones, or none. */
#pragma once

#include <gst/gst.h>

gboolean gst_cuda_vision_sends_fields (GstPad *src_pad);
/* YUY2 or UYVY, whose pixels come in pairs. */
gboolean gst_cuda_vision_sends_packed_yuv (GstPad *src_pad);
/* Whether `accepted` has a decoder's size and format in CUDA memory. nvcodec's decoders do not
 * check that: they take CUDA memory if it is on offer at all. */
gboolean gst_cuda_vision_decoder_suits (GstPad *src_pad, const GstCaps *accepted);

/* Whether the frames that reach a sink pad come from a compositor whose inputs all have 8 bits. */
gboolean gst_cuda_vision_follows_8_bit_mixer (GstPad *sink_pad);

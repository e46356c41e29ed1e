/* Caps in CUDA memory and in system memory. */
#pragma once

#include <gst/video/video.h>

/* Caps for a comma-separated list of formats: in CUDA memory, as far as it can hold them, and
 * plain. */
GstCaps *gst_cuda_vision_template_caps (const gchar *formats);
GstCaps *gst_cuda_vision_bayer_template_caps (void);

/* Without the formats that are there only for deep or unusual input. */
GstCaps *gst_cuda_vision_caps_usual (const GstCaps *caps);

gboolean gst_cuda_vision_caps_are_cuda (const GstCaps *caps);
/* Whether raw video in CUDA memory fits them, by name or as ANY. */
gboolean gst_cuda_vision_caps_allow_cuda (const GstCaps *caps);
/* The structures of caps that name CUDA memory, or those that do not. ANY names nothing. */
GstCaps *gst_cuda_vision_caps_select (const GstCaps *caps, gboolean cuda);
/* The same pictures in every kind of memory: both with `cuda`, else plain from plain only. */
GstCaps *gst_cuda_vision_caps_any_memory (const GstCaps *caps, gboolean cuda);

/* Narrows caps to a field's value if they allow it. */
gboolean gst_cuda_vision_caps_prefer (GstCaps **caps, const gchar *field, const gchar *value);
/* For an output to which the input's tags do not apply: the candidates with the first of the
 * formats that they allow, and its usual tags at the input's size. The list ends in NULL. */
GstCaps *gst_cuda_vision_caps_for_new_colors (
    GstCaps *candidates, const gchar *const *formats, const GstVideoInfo *in);

/* Appends each structure of writable caps again, with the feature that lets an element such as
 * clockoverlay attach its picture as a meta instead of blending it. */
void gst_cuda_vision_caps_add_overlays (GstCaps *caps);
/* The structures that do not name that feature. */
GstCaps *gst_cuda_vision_caps_without_overlays (const GstCaps *caps);

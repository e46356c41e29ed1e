/* The `basic` fields of cudastats. */
#pragma once

#include "common/video/format.h"
#include "stats/stats.h"

/* The channels that are measured, which leaves out alpha. */
gint gst_cuda_vision_stats_channels (const GstVideoInfo *info);

gdouble gst_cuda_vision_mean (const CuvStats *stats);
gdouble gst_cuda_vision_stddev (const CuvStats *stats);

/* Adds a component's fields for a rectangle of the frame: y-mean and so on. */
void gst_cuda_vision_set_basic (GstStructure *result, const GstVideoInfo *info, gint component,
    const CuvRect *rect, const CuvStats *stats);
/* The same for `count` rectangles, as arrays: region-y-mean and so on. */
void gst_cuda_vision_set_basic_arrays (GstStructure *result, const GstVideoInfo *info,
    gint component, const CuvRect *rects, const CuvStats *stats, gint count);

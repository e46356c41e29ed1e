#include "comparison/flow.h"

void
gst_cuda_vision_flow_init (GstCudaVisionFlow *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
}

void
gst_cuda_vision_flow_clear (GstCudaVisionFlow *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

GstCudaVisionFlowState
gst_cuda_vision_flow_get (GstCudaVisionFlow *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  return self->state;
}

GstCudaVisionFlowState *
gst_cuda_vision_flow_lock (GstCudaVisionFlow *self)
{
  g_mutex_lock (&self->lock);
  return &self->state;
}

void
gst_cuda_vision_flow_unlock (GstCudaVisionFlow *self)
{
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

gboolean
gst_cuda_vision_flow_wait (GstCudaVisionFlow *self, gint64 deadline)
{
  if (deadline != G_MAXINT64)
    return g_cond_wait_until (&self->changed, &self->lock, deadline);
  g_cond_wait (&self->changed, &self->lock);
  return TRUE;
}

void
gst_cuda_vision_flow_idle (GstCudaVisionFlow *self, gint64 deadline)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  while (!self->woken && !self->interruptions && gst_cuda_vision_flow_wait (self, deadline))
    continue;
  self->woken = FALSE;
}

static void
wake (GstCudaVisionFlow *self, gint more_interruptions)
{
  gst_cuda_vision_flow_lock (self);
  self->woken = TRUE;
  self->interruptions += more_interruptions;
  gst_cuda_vision_flow_unlock (self);
}

void
gst_cuda_vision_flow_wake (GstCudaVisionFlow *self)
{
  wake (self, 0);
}

void
gst_cuda_vision_flow_begin_interruption (GstCudaVisionFlow *self)
{
  wake (self, 1);
}

void
gst_cuda_vision_flow_end_interruption (GstCudaVisionFlow *self)
{
  wake (self, -1);
}

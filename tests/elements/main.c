/* The elements in GstHarness. A test's path starts with its backend, /cpu or /cuda. tests/run runs
 * each path in a process of its own, and skips /cuda without a GPU. */
#include <locale.h>

#include "rig.h"

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);

  add_array_tests ();
  add_bin_tests ();
  add_buffer_tests ();
  add_compare_tests ();
  add_endurance_tests ();
  add_failure_tests ();
  add_ftp_tests ();
  add_gate_tests ();
  add_geometry_tests ();
  add_history_tests ();
  add_lifecycle_tests ();
  add_live_tests ();
  add_measure_tests ();
  add_overlay_tests ();
  add_pairing_tests ();
  add_property_tests ();
  add_redact_tests ();
  add_region_tests ();
  add_result_tests ();
  add_seek_tests ();
  add_stream_tests ();
  add_wait_tests ();
#if CUV_HAVE_CUDA
  add_gpu_tests ();
#endif

  const int status = g_test_run ();
  /* The leaks tracer reports from here. */
  gst_deinit ();
  return status;
}

/* Prints a process's NVTX ranges, in the place of a profiler. NVTX loads this module when
 * NVTX_INJECTION64_PATH names it. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int
push (const char *name)
{
  fprintf (stderr, "range begins: %s\n", name);
  return 0;
}

static int
pop (void)
{
  fprintf (stderr, "range ends\n");
  return 0;
}

__attribute__ ((visibility ("default"))) int InitializeInjectionNvtx2 (
    NvtxGetExportTableFunc_t get_table);

int
InitializeInjectionNvtx2 (NvtxGetExportTableFunc_t get_table)
{
  const NvtxExportTableCallbacks *callbacks = get_table (NVTX_ETID_CALLBACKS);
  NvtxFunctionTable functions;
  unsigned size;

  if (!callbacks->GetModuleFunctionTable (NVTX_CB_MODULE_CORE, &functions, &size))
    return 0;
  *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer) push;
  *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer) pop;
  return 1;
}

// NVTX is header-only, and costs a branch while no profiler is attached.
#include "core/runtime/gpu.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

bool ck::cuda::has_ranges() { return true; }
void ck::cuda::push_range(const char* name) { nvtxRangePushA(name); }
void ck::cuda::pop_range() { nvtxRangePop(); }
#else
bool ck::cuda::has_ranges() { return false; }
void ck::cuda::push_range(const char*) {}
void ck::cuda::pop_range() {}
#endif

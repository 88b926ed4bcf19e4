// NVTX is header-only, and costs a branch while no profiler is attached.
#include "core/runtime/nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

bool ck::has_ranges() { return true; }
void ck::push_range(const char* name) { nvtxRangePushA(name); }
void ck::pop_range() { nvtxRangePop(); }
#else
bool ck::has_ranges() { return false; }
void ck::push_range(const char*) {}
void ck::pop_range() {}
#endif

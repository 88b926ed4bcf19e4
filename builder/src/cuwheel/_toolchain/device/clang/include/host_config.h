// CUDA takes GCC's macros to mean glibc, and accepts no compiler for Windows but MSVC.
#pragma push_macro("__GNUC__")
#pragma push_macro("__NV_NO_HOST_COMPILER_CHECK")
#undef __GNUC__
#undef __NV_NO_HOST_COMPILER_CHECK
#define __NV_NO_HOST_COMPILER_CHECK 1
#include_next <host_config.h>
#pragma pop_macro("__NV_NO_HOST_COMPILER_CHECK")
#pragma pop_macro("__GNUC__")

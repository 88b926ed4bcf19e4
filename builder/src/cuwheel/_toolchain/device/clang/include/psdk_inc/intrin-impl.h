// <windows.h> defines each x86 intrinsic that the compiler lacks. While clang compiles for the GPU,
// it denies having them, and then refuses the definitions.
#ifdef __CUDA_ARCH__
#pragma push_macro("__has_builtin")
#undef __has_builtin
#define __has_builtin(name) 1
#include_next <psdk_inc/intrin-impl.h>
#pragma pop_macro("__has_builtin")
#else
#include_next <psdk_inc/intrin-impl.h>
#endif

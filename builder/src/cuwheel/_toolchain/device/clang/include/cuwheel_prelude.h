// What nvcc gives every source on Windows, and clang's own CUDA headers do not.
#pragma once
#pragma clang system_header

// CUB's profiler ranges would bring <windows.h> and its macros into every source that uses it.
#define CCCL_DISABLE_NVTX
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__
#define __CUDACC_RELAXED_CONSTEXPR__

#include <__clang_cuda_runtime_wrapper.h>

// clang would take it for an ordinary variable of the host.
#undef __managed__
#define __managed__ _Pragma("GCC error \"clang has no __managed__. Use cudaMallocManaged.\"")

// libcu++ names this unless the compiler is MSVC. Windows' C library has none to call.
extern "C" void* aligned_alloc(size_t alignment, size_t size);

// What mingw-w64's assert() calls.
extern "C" __device__ inline void _assert(const char* message, const char* file, unsigned line) {
  __assertfail(message, file, line, "", sizeof(char));
}
extern "C" __device__ inline void _wassert(const wchar_t* message, const wchar_t* file,
                                           unsigned line) {
  __assertfail(reinterpret_cast<const char*>(message), reinterpret_cast<const char*>(file), line,
               reinterpret_cast<const char*>(L""), sizeof(wchar_t));
}

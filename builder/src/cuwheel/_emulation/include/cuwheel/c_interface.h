// The part of the runtime that C sources can call. `c_interface.cpp` forwards it to C++.
#pragma once

#include <stddef.h>

#include "constants.h"
#include "error_codes.h"
#include "properties.h"
#include "qualifiers.h"

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;

// A name, its parameters and its arguments.
#define CUWHEEL_C_FUNCTIONS(X)                                                                 \
  X(GetLastError, (void), ())                                                                  \
  X(PeekAtLastError, (void), ())                                                               \
  X(GetDeviceCount, (int* count), (count))                                                     \
  X(GetDevice, (int* device), (device))                                                        \
  X(SetDevice, (int device), (device))                                                         \
  X(SetDeviceFlags, (unsigned flags), (flags))                                                 \
  X(GetDeviceProperties, (struct cudaDeviceProp * out, int device), (out, device))             \
  X(RuntimeGetVersion, (int* version), (version))                                              \
  X(DriverGetVersion, (int* version), (version))                                               \
  X(DeviceSynchronize, (void), ())                                                             \
  X(ThreadSynchronize, (void), ())                                                             \
  X(DeviceReset, (void), ())                                                                   \
  X(MemGetInfo, (size_t* available, size_t* total), (available, total))                        \
  X(Malloc, (void** out, size_t bytes), (out, bytes))                                          \
  X(MallocHost, (void** out, size_t bytes), (out, bytes))                                      \
  X(MallocManaged, (void** out, size_t bytes, unsigned flags), (out, bytes, flags))            \
  X(HostAlloc, (void** out, size_t bytes, unsigned flags), (out, bytes, flags))                \
  X(Free, (void* memory), (memory))                                                            \
  X(FreeHost, (void* memory), (memory))                                                        \
  X(Memcpy, (void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind),              \
    (to, from, bytes, kind))                                                                   \
  X(MemcpyAsync,                                                                               \
    (void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream), \
    (to, from, bytes, kind, stream))                                                           \
  X(Memset, (void* memory, int value, size_t bytes), (memory, value, bytes))                   \
  X(MemsetAsync, (void* memory, int value, size_t bytes, cudaStream_t stream),                 \
    (memory, value, bytes, stream))                                                            \
  X(StreamCreate, (cudaStream_t * out), (out))                                                 \
  X(StreamCreateWithFlags, (cudaStream_t * out, unsigned flags), (out, flags))                 \
  X(StreamDestroy, (cudaStream_t stream), (stream))                                            \
  X(StreamSynchronize, (cudaStream_t stream), (stream))                                        \
  X(StreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),                 \
    (stream, event, flags))                                                                    \
  X(EventCreate, (cudaEvent_t * out), (out))                                                   \
  X(EventCreateWithFlags, (cudaEvent_t * out, unsigned flags), (out, flags))                   \
  X(EventDestroy, (cudaEvent_t event), (event))                                                \
  X(EventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))                    \
  X(EventSynchronize, (cudaEvent_t event), (event))                                            \
  X(EventElapsedTime, (float* time, cudaEvent_t start, cudaEvent_t end), (time, start, end))

// C calls a library's function through a pointer, because C++ has taken the function's own symbol.
#define CUWHEEL_C_POINTER(Result, name, ...) \
  extern CUWHEEL_PRIVATE Result (*const name)(__VA_ARGS__) __asm__("cuwheel_c_" #name);

#ifndef __cplusplus
#define CUWHEEL_DECLARE(name, parameters, arguments) cudaError_t cuda##name parameters;
CUWHEEL_C_FUNCTIONS(CUWHEEL_DECLARE)
#undef CUWHEEL_DECLARE
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
#endif

#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#pragma GCC system_header

#include <utility>

#include "cuda_runtime.h"
#include "cuwheel/math/encoding.h"

#define CUWHEEL_H __half
#define CUWHEEL_H2 __half2
#define CUWHEEL_RAW __half_raw
#define CUWHEEL_RAW2 __half2_raw
#define CUWHEEL_FRACTION 10
#define CUWHEEL_NAME(before, after) before##half##after
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define CUWHEEL_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUWHEEL_SINGLE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUWHEEL_PAIR_OPERATORS
#endif
#include "cuwheel/math/small_float.h"

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;

inline __half2 __half2half2(__half a) { return {a, a}; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif

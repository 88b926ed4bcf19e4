// The vector types, aligned as on a GPU. C includes this too.
#pragma once

#ifdef __cplusplus
#define CUWHEEL_MAKE constexpr
#else
#define CUWHEEL_MAKE static __inline__
#endif

// clang-format off
#define CUWHEEL_VECTOR(name, T, alignment, parameters, ...)                          \
  typedef struct __attribute__((aligned(alignment))) name { T __VA_ARGS__; } name;   \
  CUWHEEL_MAKE name make_##name parameters { name made = {__VA_ARGS__}; return made; }
// clang-format on
#define CUWHEEL_VECTOR4(name, T, alignment) \
  CUWHEEL_VECTOR(name, T, alignment, (T x, T y, T z, T w), x, y, z, w)
#define CUWHEEL_VECTORS(name, T)                                  \
  CUWHEEL_VECTOR(name##1, T, sizeof(T), (T x), x)                 \
  CUWHEEL_VECTOR(name##2, T, 2 * sizeof(T), (T x, T y), x, y)     \
  CUWHEEL_VECTOR(name##3, T, sizeof(T), (T x, T y, T z), x, y, z) \
  CUWHEEL_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
// Code that finds CUDA 12 may declare CUDA 13's names itself. An alias can be declared twice.
#define CUWHEEL_WIDE_VECTORS(name, T) \
  CUWHEEL_VECTORS(name, T)            \
  typedef name##4 name##4_16a;

CUWHEEL_VECTORS(char, signed char)
CUWHEEL_VECTORS(uchar, unsigned char)
CUWHEEL_VECTORS(short, short)
CUWHEEL_VECTORS(ushort, unsigned short)
CUWHEEL_VECTORS(int, int)
CUWHEEL_VECTORS(uint, unsigned)
CUWHEEL_WIDE_VECTORS(long, long)
CUWHEEL_WIDE_VECTORS(ulong, unsigned long)
CUWHEEL_WIDE_VECTORS(longlong, long long)
CUWHEEL_WIDE_VECTORS(ulonglong, unsigned long long)
CUWHEEL_VECTORS(float, float)
CUWHEEL_WIDE_VECTORS(double, double)
#undef CUWHEEL_WIDE_VECTORS
#undef CUWHEEL_VECTORS
#undef CUWHEEL_VECTOR4
#undef CUWHEEL_VECTOR
#undef CUWHEEL_MAKE

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

// The vector types, aligned as on a GPU.
#pragma once

#define CUWHEEL_VECTORS(name, T)                                                \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##1 make_##name##1(T x) { return {x}; }                         \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

CUWHEEL_VECTORS(char, signed char)
CUWHEEL_VECTORS(uchar, unsigned char)
CUWHEEL_VECTORS(short, short)
CUWHEEL_VECTORS(ushort, unsigned short)
CUWHEEL_VECTORS(int, int)
CUWHEEL_VECTORS(uint, unsigned)
CUWHEEL_VECTORS(long, long)
CUWHEEL_VECTORS(ulong, unsigned long)
CUWHEEL_VECTORS(longlong, long long)
CUWHEEL_VECTORS(ulonglong, unsigned long long)
CUWHEEL_VECTORS(float, float)
CUWHEEL_VECTORS(double, double)
#undef CUWHEEL_VECTORS

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

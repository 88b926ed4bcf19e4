// The edge values of each type. Those that matter most in pairs come first.
#pragma once

#include "cases.cuh"

// clang-format off
const float kFloats[] = {
    0.f, -0.f, 1.f, -1.f, NAN, INFINITY, -INFINITY, FLT_MAX, FLT_MIN, 0x1p-149f, -0x1.8p-127f, 0.5f,
    -2.f, 3.f, 0.1f, 0x1.000002p0f, 0x1p-24f, -0x1.8p126f, 0x1p126f, __builtin_nansf(""),
    -NAN, -FLT_MAX, -FLT_MIN, -0.5f, 1.5f, -1.5f, 2.f, 2.5f, -2.5f, 0x1.fffffep-2f, 0x1.fffffep-1f,
    -0.75f, 0.3f, 1e-5f, 1e-20f, 1.9f, 3.1415927f, -7.3f, 9.5f, -12.25f, 27.f, 88.5f, 90.f, -100.f,
    127.5f, 128.f, -128.5f, -129.f, 255.5f, 256.f, 300.f, 448.f, 464.f, 465.f, 2049.f, 2051.f,
    32767.5f, 32768.f, -32769.f, 57344.f, 61440.f, 65504.f, 65519.f, 65520.f, 65536.f, -70000.f,
    0x1p-25f, 0x1.8p-24f, -0x1.002p-25f, 0x1.ffep-15f, 0x1.01p0f, 0x1.03p0f, 0x1p-10f, 0x1.8p-9f,
    0x1p-17f, 0x1p-134f, 8388607.5f, 0x1.fffffep30f, 0x1p31f, -0x1p31f, -0x1.000002p31f,
    0x1.fffffep31f, 0x1p32f, 0x1p63f, -0x1p63f, -0x1.000002p63f, 0x1p64f, 1e30f};
const double kDoubles[] = {
    0., -0., 1., -1., NAN, INFINITY, -INFINITY, DBL_MAX, DBL_MIN, 0x1p-1074, -0x1.8p-1023, 0.5,
    -2., 3., 0.1, 0x1.0000000000001p0, 0x1p-53, __builtin_nans(""),
    -NAN, -DBL_MAX, -0.5, 1.5, -1.5, 2., 2.5, -2.5, 0x1.fffffffffffffp-2, 0x1.fffffffffffffp-1,
    -0.75, 0.3, 1e-5, 1e-200, 1.9, 3.141592653589793, -7.3, 9.5, -12.25, 24.9, 27., -26.5, -37.7,
    127.5, 128., -129., 255.5, 300., 709.5, 713., -740., 32768., -32769., 65519.999999999, 70000.,
    0x1.0020000000001p0, 0x1.0100000000001p0, 0x1.1000000000001p0, 0x1.000001p0,
    0x1.0000010000001p0,
    0x1p-150, -0x1.8p-149, 0x1.ffffffp127, 2147483647.5, 0x1p31, -2147483648.5, -2147483649.,
    4294967295.5, 0x1p32, 0x1.fffffffffffffp62, 0x1p63, -0x1p63, 0x1.fffffffffffffp63, 0x1p64,
    1e200};
const unsigned kWords[] = {
    0, 1, ~0u, 0x80000000, 0x7fffffff, 0x80808080, 0x7f7f7f7f, 0x80007fff, 0x01ff80fe, 0x12345678,
    0xfedcba98, 0x00800001, 31, 32, 33, 64, 7, -3u, 256, 0x01000003,
    2049, 2051, 257, 259, 65519, 65520, -65520u, 32767, 32768, 0x01010001, 0xffffff7f, 0x01000001};
const ULong kLongs[] = {
    0, 1, ~0ull, 1ull << 63, ~0ull >> 1, 0x123456789abcdef0, 1ull << 32, 0x100000001, 0xffffffff,
    31, 32, 63, 64, 65, -3ull, 0x0020000000000001,
    0x0020000000000003, 0x4040000000000001, 0x4000004000000001, 0xbfbfffffffffffff, 65520, 2049};
// As __half and as __nv_bfloat16.
const unsigned short kHalves[] = {
    0, 0x8000, 1, 0x83ff, 0x0400, 0x3c00, 0xbc00, 0x3c01, 0x1000, 0x3800, 0x4200, 0x7bff, 0x7c00,
    0xfc00, 0x7e00, 0xb555, 0xfbff, 0x7c01, 0xffff, 0xb800, 0x3e00, 0x4100, 0xc100, 0x4248, 0x498c,
    0xcc40, 0x57f8, 0x5800, 0xd808, 0x5c00, 0x7800, 0xf800, 0xf801};
const unsigned short kBrains[] = {
    0, 0x8000, 1, 0x807f, 0x0080, 0x3f80, 0xbf80, 0x3f81, 0x3b80, 0x3f00, 0x4040, 0x7f7f, 0x7f80,
    0xff80, 0x7fc0, 0xbeab, 0xff7f, 0x7f81, 0xffff, 0xbf00, 0x3fc0, 0x4020, 0xc020, 0x4049, 0x42b1,
    0xc2b8, 0x42ff, 0x4300, 0xc301, 0x4380, 0x4700, 0xc701, 0x4780, 0x4f00, 0xcf01, 0x4f80, 0x5f00,
    0xdf01, 0x5f80};
// clang-format on

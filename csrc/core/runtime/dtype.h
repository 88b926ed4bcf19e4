// The types of elements, and conversions between them that are the same on host and device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/runtime/host_device.h"

namespace ck {

// Floats come first, narrowest first.
enum class DType {
  float16,
  float32,
  float64,
  int32,
  int64,
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  uint32
};

constexpr const char* kDTypeNames[] = {"float16", "float32", "float64", "int32",  "int64", "bool",
                                       "int8",    "uint8",   "int16",   "uint16", "uint32"};

CK_HOST_DEVICE constexpr bool is_float(DType dtype) { return dtype <= DType::float64; }

CK_HOST_DEVICE constexpr std::size_t item_size(DType dtype) {
  if (dtype == DType::float32 || dtype == DType::int32 || dtype == DType::uint32) return 4;
  if (dtype == DType::float16 || dtype == DType::int16 || dtype == DType::uint16) return 2;
  return dtype == DType::float64 || dtype == DType::int64 ? 8 : 1;
}

// Another library's true may be any byte but 0, which C++'s bool does not allow.
struct Bool {
  std::uint8_t byte;
};

// float16 is only stored. Arithmetic on it is done in float.
struct Half {
  std::uint16_t bits;
};

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, Half>, float, T>;

template <class T>
constexpr bool kIsFloat = std::is_floating_point_v<Wide<T>>;

// Each calls use(T{}) with the type that stands for `dtype`.
template <class Use>
void with_float_type(DType dtype, const Use& use) {
  if (dtype == DType::float16) return use(Half{});
  if (dtype == DType::float32) return use(float{});
  use(double{});
}

template <class Use>
CK_HOST_DEVICE void with_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::float16:
      return use(Half{});
    case DType::float32:
      return use(float{});
    case DType::float64:
      return use(double{});
    case DType::int32:
      return use(std::int32_t{});
    case DType::int64:
      return use(std::int64_t{});
    case DType::boolean:
      return use(Bool{});
    case DType::int8:
      return use(std::int8_t{});
    case DType::uint8:
      return use(std::uint8_t{});
    case DType::int16:
      return use(std::int16_t{});
    case DType::uint16:
      return use(std::uint16_t{});
    case DType::uint32:
      return use(std::uint32_t{});
  }
}

// The one of three types that holds every value of `dtype`, and that it is computed in.
template <class Use>
void with_wide_type(DType dtype, const Use& use) {
  if (!is_float(dtype)) return use(std::int64_t{});
  if (dtype == DType::float64) return use(double{});
  use(float{});
}

// For code that only moves elements.
template <class Use>
void with_type_of_size(DType dtype, const Use& use) {
  if (item_size(dtype) == 1) return use(std::uint8_t{});
  if (item_size(dtype) == 2) return use(Half{});
  if (item_size(dtype) == 4) return use(std::int32_t{});
  use(std::int64_t{});
}

template <class To, class From>
CK_HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Arithmetic in place of a branch, which would keep the loops around it from being vectorised.
CK_HOST_DEVICE inline std::uint32_t select(bool condition, std::uint32_t yes, std::uint32_t no) {
  return no ^ ((yes ^ no) & (0u - condition));
}

CK_HOST_DEVICE inline float widen(Half half) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
  return value;
#else
  const std::int32_t size = half.bits & 0x7fff;
  const std::uint32_t normal = (size << 13) + select(size >= 0x7c00, 224u << 23, 112u << 23);
  const auto tiny = same_bits<std::uint32_t>(static_cast<float>(size) * 0x1p-24f);
  return same_bits<float>(select(size < 0x400, tiny, normal) | (half.bits & 0x8000u) << 16);
#endif
}

CK_HOST_DEVICE inline Half narrow(float value) {
#ifdef __CUDA_ARCH__
  Half half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
  return half;
#else
  const auto bits = same_bits<std::uint32_t>(value);
  const std::int32_t size = bits & 0x7fffffff;
  // Beside 0.5, a float's last bit is worth 2^-24, so the addition rounds as float16 would.
  const std::uint32_t tiny = same_bits<std::uint32_t>(same_bits<float>(size) + 0.5f) - 0x3f000000;
  const std::uint32_t normal = (size - (112u << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  const std::uint32_t finite = select(size < 0x38800000, tiny, normal);
  const std::uint32_t beyond = select(size > 0x7f800000, 0x7e00, 0x7c00);
  return {static_cast<std::uint16_t>(select(size >= 0x477ff000, beyond, finite) |
                                     (bits >> 16 & 0x8000))};
#endif
}

// An inexact float is made odd on the way, which keeps the two roundings from adding up.
CK_HOST_DEVICE inline Half narrow(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = same_bits<std::uint32_t>(nearest);
  const bool over = nearest > value, under = nearest < value, negative = bits >> 31;
  const std::uint32_t towards_zero = bits - ((over & !negative) | (under & negative));
  return narrow(same_bits<float>(towards_zero | (over | under)));
}

// As NumPy's astype. A float that an integer cannot hold becomes the least integer.
template <class To, class From>
CK_HOST_DEVICE To cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Half>) {
    return cast<To>(widen(value));
  } else if constexpr (std::is_same_v<From, Bool>) {
    return cast<To>(std::int32_t{value.byte != 0});
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {static_cast<std::uint8_t>(value != 0)};
  } else if constexpr (std::is_same_v<To, Half>) {
    return narrow(
        static_cast<std::conditional_t<std::is_same_v<From, double>, From, float>>(value));
  } else if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    constexpr bool kSigned = std::is_signed_v<To>;
    constexpr From kEnd =
        static_cast<From>(std::uint64_t{1} << (8 * sizeof(To) - 1)) * (kSigned ? 1 : 2);
    constexpr From kLeast = kSigned ? -kEnd : 0;
    return static_cast<To>(((value > kLeast) & (value < kEnd)) ? value : kLeast);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace ck

// PTX's registers and types, for what the rewriter makes of an asm statement.
//
// A register is 64 bits whatever its type. An instruction gets values from registers, computes with
// more precision than it needs, and puts the result back.
#pragma once

#include "../math/encoding.h"
#include "../math/rounded.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

using Bits = uint64_t;
using pred = bool;
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using u128 = __uint128_t;
using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
using s128 = __int128_t;
using f16 = Bits16<10>;
using bf16 = Bits16<7>;
using f32 = float;
using f64 = double;
struct tf32;

template <int N>
struct Registers {
  Bits at[N];
};

template <class T>
constexpr int kWidth = std::is_class_v<T> ? 16 : 8 * sizeof(T);
template <>
inline constexpr int kWidth<tf32> = 32;

template <class T>
using Word = std::conditional_t<(kWidth<T> > 16), std::conditional_t<kWidth<T> == 64, u64, u32>,
                                std::conditional_t<kWidth<T> == 16, u16, u8>>;

// It holds any product.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, s128, s64>,
                                std::conditional_t<sizeof(T) == 8, u128, u64>>;

template <class T>
Bits input(T value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return Bits(value);
  } else {
    static_assert(std::is_scalar_v<T> && sizeof(T) <= 8, "an operand of inline PTX is a scalar");
    return same_bits<Word<T>>(value);
  }
}

template <class T>
void output(T& to, Bits bits) {
  to = same_bits<std::remove_cv_t<T>>(Word<T>(bits));
}

template <class T>
auto get(Bits bits) {
  if constexpr (std::is_integral_v<T>) {
    return Wide<T>(T(bits));
  } else if constexpr (std::is_class_v<T>) {
    return double(T::decode(u16(bits)));
  } else {
    return same_bits<T>(Word<T>(bits));
  }
}

// A narrow integer fills the register, as it does after ld and cvt.
template <class T, class Value>
Bits put(Value value, Rounding rounding = Rounding::rn) {
  if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Value>) {
    return Bits(to_integer<T>(value, rounding));
  } else if constexpr (std::is_integral_v<T>) {
    return Bits(T(value));
  } else if constexpr (sizeof(Value) == 16) {
    return value < 0 ? put<T>(s64(value), rounding) : put<T>(u64(value), rounding);
  } else if constexpr (std::is_class_v<T>) {
    return T::encode(odd_double(value), rounding);
  } else {
    return sizeof(T) == 4 && value != value ? 0x7fffffff : input(rounded<T>(rounding, value));
  }
}

template <class T>
constexpr Bits kSign = Bits(1) << (kWidth<T> - 1);

template <class T>
Bits infinity() {
  return put<T>(HUGE_VAL);
}

// The modifiers .ftz, .satfinite, .sat and .relu.
template <class T>
Bits flush(Bits bits) {
  return bits & infinity<T>() ? bits : bits & kSign<T>;
}

// A result is tiny if it is so when rounded with all of its digits, which twice it still has.
template <class T, class Value>
Bits put_flushed(Value value, Rounding rounding) {
  const Bits bits = put<T>(value, rounding), least = infinity<T>() & -infinity<T>();
  const bool is_tiny =
      (bits & ~kSign<T>) == least && (put<T>(2 * value, rounding) & ~kSign<T>) < 2 * least;
  return is_tiny ? bits & kSign<T> : flush<T>(bits);
}

template <class T>
Bits keep_finite(Bits bits) {
  return bits - ((bits & ~kSign<T>) == infinity<T>());
}

template <class T, class Value>
Value clamp(Value value) {
  if constexpr (!std::is_integral_v<T>) {
    return value > 0 ? (value < 1 ? value : 1) : 0;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return value;
  } else {
    const s128 least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
    return s128(value) < least ? Value(least) : s128(value) > most ? Value(most) : value;
  }
}

template <class Value>
Value relu(Value value) {
  return value <= 0 ? 0 : value;
}

template <int Width, int N>
Bits pack(const Bits (&parts)[N]) {
  Bits bits = 0;
  for (int i = 0; i < N; ++i) bits |= (parts[i] & ~0ull >> (64 - Width / N)) << i * Width / N;
  return bits;
}

template <int Width, int N>
Registers<N> unpack(Bits bits) {
  Registers<N> parts;
  for (int i = 0; i < N; ++i) parts.at[i] = bits >> i * Width / N;
  return parts;
}

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

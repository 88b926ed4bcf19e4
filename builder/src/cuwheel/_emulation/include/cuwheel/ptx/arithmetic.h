// The PTX instructions on numbers that are more than one expression.
#pragma once

#include "../block.h"
#include "values.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

inline unsigned rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// It lasts from one asm statement to the next. After a subtraction it is set if nothing was
// borrowed, which shows where code mixes the two.
inline bool& carry() {
  static thread_local bool flags[kMaxThreads];
  return flags[rank()];
}

template <class T, bool Sets>
Bits add_carrying(Bits a, Bits b, bool carried) {
  const u128 sum = u128(Word<T>(a)) + Word<T>(b) + carried;
  if (Sets) carry() = sum >> kWidth<T>;
  return Bits(sum);
}

template <class Value>
Value quotient(Value a, Value b) {
  return b ? a / b : ~Value(0);
}

template <class Value>
Value modulo(Value a, Value b) {
  return b ? a % b : ~Value(0);
}

template <class Value>
Value low_24(Value value) {
  return Value(u64(value) << 40) >> 40;
}

inline Bits low_bits(Bits count) { return count < 64 ? (Bits(1) << count) - 1 : ~Bits(0); }

inline Bits shift_left(Bits bits, Bits count) { return count < 64 ? bits << count : 0; }

template <class Value>
Value shift_right(Value value, Bits count) {
  return value >> (count < 8 * sizeof value ? count : 8 * sizeof value - 1);
}

// The highest bit that is not a sign, or -1.
template <class Value>
int highest_bit(Value value) {
  const u64 bits = u64(value < 0 ? ~value : value);
  return bits ? 63 - __builtin_clzll(bits) : -1;
}

// Only with 32 bits does a GPU take a position and a length modulo 256.
template <class T>
Bits field_size(Bits size) {
  return sizeof(T) == 4 ? size & 255 : size;
}

template <class T, class Value>
Bits extract(Value value, Bits start, Bits length) {
  const Bits field = Bits(shift_right(value, field_size<T>(start)));
  const Bits mask = low_bits(field_size<T>(length));
  return std::is_signed_v<T> && field & (mask ^ mask >> 1) ? field | ~mask : field & mask;
}

template <class T>
Bits insert(Bits field, Bits into, Bits start, Bits length) {
  const Bits mask = shift_left(low_bits(field_size<T>(length)), field_size<T>(start));
  return (into & ~mask) | (shift_left(field, field_size<T>(start)) & mask);
}

inline Bits look_up(Bits a, Bits b, Bits c, Bits table) {
  Bits bits = 0;
  for (int row = 0; row < 8; ++row) {
    if (table >> row & 1) bits |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return bits;
}

inline Bits permute(Bits bytes, Bits picks) {
  Bits bits = 0;
  for (int i = 0; i < 4; ++i, picks >>= 4) {
    const s8 byte = s8(bytes >> 8 * (picks & 7));
    bits |= Bits(u8(picks & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return bits;
}

// One of the N parts of a word, with the sign of T.
template <class T, int N>
s64 part(Bits word, int i) {
  return T(word << (32 - 32 / N * (i + 1))) >> (32 - 32 / N);
}

template <class A, class B, int N>
Bits dot(Bits a, Bits b, Bits sum) {
  for (int i = 0; i < N; ++i) sum += part<A, N>(a, i) * part<B, 4>(b, i);
  return sum;
}

// The video instructions, whose results are packed as D, or else summed.
template <class A, class B, int N, class Operation>
Bits sum_parts(Bits a, Bits b, Bits sum, Operation operation) {
  for (int i = 0; i < N; ++i) sum += operation(part<A, N>(a, i), part<B, N>(b, i));
  return sum;
}

template <class D, class A, class B, int N, bool Saturates, class Operation>
Bits each_part(Bits a, Bits b, Operation operation) {
  using Unsigned = std::conditional_t<N == 4, u8, u16>;
  using Part = std::conditional_t<std::is_signed_v<D>, std::make_signed_t<Unsigned>, Unsigned>;
  Bits parts[N];
  for (int i = 0; i < N; ++i) {
    const s64 value = operation(part<A, N>(a, i), part<B, N>(b, i));
    parts[i] = Saturates ? clamp<Part>(value) : value;
  }
  return pack<32>(parts);
}

template <class Value>
Value integral(Value value, Rounding rounding) {
  if (rounding == Rounding::rn) return rint(value);
  if (rounding == Rounding::rz) return trunc(value);
  return rounding == Rounding::ru ? ceil(value) : floor(value);
}

// From a double, a NaN keeps its sign and its leading bits.
template <class T>
Bits narrowed(double value, Rounding rounding) {
  if (value == value) return put<T>(value, rounding);
  const Bits bits = input(value), fraction = __builtin_ctzll(infinity<T>());
  return bits >> 63 << (kWidth<T> - 1) | infinity<T>() |
         (bits << 12 | kSign<u64>) >> (64 - fraction);
}

inline Bits to_tf32(float value, Rounding rounding) {
  const Bits bits = input(value);
  if (value != value) return 0x7fffe000;
  return (bits + (rounding == Rounding::rn ? 0xfff + (bits >> 13 & 1) : 0)) & ~0x1fff;
}

// Ties go away from zero.
inline Bits to_tf32(float value) {
  return (input(value) + (isfinite(value) ? 0x1000 : 0)) & ~0x1fff;
}

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

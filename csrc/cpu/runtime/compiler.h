// What C++17 has no words for, as GCC, clang and MSVC each spell it. No other file uses a
// compiler's extensions.
#pragma once

#include <array>
#include <cstdint>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define CK_X86_KERNELS
#elif defined(__aarch64__)
#define CK_NEON_KERNELS
#endif

#ifdef _MSC_VER
#include <intrin.h>
#elif defined(CK_X86_KERNELS)
#include <cpuid.h>
#endif

// CK_INDEPENDENT: no turn of the next loop reads what another writes.
// CK_BEGIN_TARGET, CK_END_TARGET: the functions between them may use those instructions.
// CK_RECOMPILE_FOR: so may this function, and a copy of all that it calls.
#define CK_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define CK_INDEPENDENT CK_PRAGMA(clang loop vectorize(assume_safety))
#define CK_BEGIN_TARGET(features) \
  CK_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define CK_END_TARGET CK_PRAGMA(clang attribute pop)
#elif defined(__GNUC__)
#define CK_INDEPENDENT CK_PRAGMA(GCC ivdep) CK_PRAGMA(GCC unroll 4)
#define CK_BEGIN_TARGET(features) CK_PRAGMA(GCC push_options) CK_PRAGMA(GCC target(features))
#define CK_END_TARGET CK_PRAGMA(GCC pop_options)
#else
// MSVC allows any intrinsic anywhere, and compiles plain loops for the baseline alone.
#define CK_INDEPENDENT __pragma(loop(ivdep))
#define CK_BEGIN_TARGET(features)
#define CK_END_TARGET
#endif

#if defined(__GNUC__) || defined(__clang__)
#define CK_RECOMPILE_FOR(features) __attribute__((target(features), flatten))
#define CK_INLINE inline __attribute__((always_inline))
#define CK_UNROLL(count) CK_PRAGMA(GCC unroll count)
#define CK_PREFETCH(address) __builtin_prefetch(address)
#else
#define CK_RECOMPILE_FOR(features)
#define CK_INLINE __forceinline
#define CK_UNROLL(count)
#ifdef CK_X86_KERNELS
#define CK_PREFETCH(address) _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#else
#define CK_PREFETCH(address) __prefetch(address)
#endif
#endif

namespace ck::cpu {

// `bits` is not 0.
inline int lowest_bit(std::uint64_t bits) {
#ifdef _MSC_VER
  unsigned long bit;
  _BitScanForward64(&bit, bits);
  return static_cast<int>(bit);
#else
  return __builtin_ctzll(bits);
#endif
}

#ifdef CK_X86_KERNELS
// EAX, EBX, ECX and EDX of a leaf's first page.
inline std::array<int, 4> cpuid(int leaf) {
  std::array<int, 4> words;
#ifdef _MSC_VER
  __cpuidex(words.data(), leaf, 0);
#else
  __cpuid_count(leaf, 0, words[0], words[1], words[2], words[3]);
#endif
  return words;
}

// XCR0: the kinds of register that the system saves when it switches threads. It requires OSXSAVE.
inline unsigned saved_registers() {
#if defined(__GNUC__) || defined(__clang__)
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#else
  return static_cast<unsigned>(_xgetbv(0));
#endif
}
#endif

}  // namespace ck::cpu

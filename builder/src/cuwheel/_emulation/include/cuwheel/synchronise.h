// Barriers, warp operations, fences and traps.
#pragma once

#include <type_traits>

#include "block.h"

#define CUWHEEL_SITE cuwheel::Site site = cuwheel::Site::here()

namespace cuwheel CUWHEEL_PRIVATE {

// A combination that gives all lanes of the group one result.
template <class T, class Operation>
void fold(Lane* warp, unsigned group) {
  const unsigned first = __builtin_ctz(group);
  T result = T(warp[first].value);
  each_lane(group & (group - 1),
            [&](unsigned i) { result = Operation::of(result, T(warp[i].value)); });
  each_lane(group, [&](unsigned i) { warp[i].result = result; });
}

inline void nothing(Lane*, unsigned) {}

inline void ballot(Lane* warp, unsigned group) {
  uint64_t votes = 0;
  each_lane(group, [&](unsigned i) { votes |= warp[i].value << i; });
  each_lane(group, [&](unsigned i) { warp[i].result = votes; });
}

// The lanes with an equal value, and in the upper half the group.
inline void match(Lane* warp, unsigned group) {
  each_lane(group, [&](unsigned i) {
    warp[i].result = uint64_t(group) << 32;
    each_lane(group,
              [&](unsigned j) { warp[i].result |= unsigned(warp[i].value == warp[j].value) << j; });
  });
}

// CUDA leaves the value of an absent lane undefined.
inline void gather(Lane* warp, unsigned group) {
  each_lane(group, [&](unsigned i) {
    warp[i].result = group >> warp[i].source & 1 ? warp[warp[i].source].value : 0;
  });
}

template <class T>
uint64_t bits_of(const T& value) {
  static_assert(sizeof value <= 8, "a warp operation takes at most 8 bytes");
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// CUDA has overloads from int upwards, to which smaller integers are promoted.
template <class T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

// `pick` gives the lane to read from. One beyond the caller's segment means its own value.
template <class T, class Pick>
CUWHEEL_INLINE T shuffle(unsigned mask, T value, int width, Site site, Pick pick) {
  Block& block = *running;
  if (width < 1 || width > 32 || width & (width - 1)) {
    block.fail(cudaErrorIllegalInstruction, site, "the width %d is not a power of two up to 32",
               width);
  }
  const int self = int(block.lane()), start = self & -width, source = pick(self, start);
  const bool inside = source < start + width;
  const uint64_t bits = block.meet(gather, mask, bits_of(value), inside ? source : self, site);
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

inline bool is_whole_group(uint64_t result) { return unsigned(result) == result >> 32; }

// The rewriter puts this into loops that may be reading something volatile.
inline void poll(const volatile void* subject = nullptr, Site site = Site::here()) {
  if (running) running->poll(subject ? uintptr_t(subject) : uintptr_t(site.line), site);
}

// This at each element of a volatile array, through which lanes may exchange values.
inline void in_step(unsigned place, Site site = Site::here()) {
  const Path path(place);
  if (running) running->meet(nullptr, ~0u, 0, 0, site);
}

// And this in place of the C library's, in device code.
[[noreturn]] inline void assert_fail(const char* claim, const char* file, unsigned line,
                                     const char*) {
  if (running) running->fail(cudaErrorAssert, {file, int(line)}, "assertion `%s` failed", claim);
  fprintf(stderr, "%s:%u: assertion `%s` failed\n", file, line, claim);
  abort();
}

}  // namespace cuwheel CUWHEEL_PRIVATE

CUWHEEL_INLINE void __syncthreads(CUWHEEL_SITE) { cuwheel::running->barrier(site); }
inline int __syncthreads_count(int vote, CUWHEEL_SITE) {
  return int(cuwheel::running->count_at_barrier(vote, site));
}
inline int __syncthreads_or(int vote, CUWHEEL_SITE) { return __syncthreads_count(vote, site) != 0; }
inline int __syncthreads_and(int vote, CUWHEEL_SITE) { return !__syncthreads_count(!vote, site); }

inline void __syncwarp(unsigned mask = ~0u, CUWHEEL_SITE) {
  cuwheel::running->meet(cuwheel::nothing, mask, 0, 0, site);
}
inline unsigned __activemask(CUWHEEL_SITE) {
  return unsigned(cuwheel::running->meet(nullptr, ~0u, 0, 0, site));
}
inline unsigned __ballot_sync(unsigned mask, int vote, CUWHEEL_SITE) {
  return unsigned(cuwheel::running->meet(cuwheel::ballot, mask, vote != 0, 0, site));
}
inline int __any_sync(unsigned mask, int vote, CUWHEEL_SITE) {
  return __ballot_sync(mask, vote, site) != 0;
}
inline int __all_sync(unsigned mask, int vote, CUWHEEL_SITE) {
  return !__ballot_sync(mask, !vote, site);
}
inline int __uni_sync(unsigned mask, int vote, CUWHEEL_SITE) {
  return cuwheel::is_whole_group(cuwheel::running->meet(cuwheel::match, mask, vote != 0, 0, site));
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, CUWHEEL_SITE) {
  return unsigned(cuwheel::running->meet(cuwheel::match, mask, cuwheel::bits_of(value), 0, site));
}
template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* all, CUWHEEL_SITE) {
  *all = cuwheel::is_whole_group(
      cuwheel::running->meet(cuwheel::match, mask, cuwheel::bits_of(value), 0, site));
  return *all ? mask : 0;
}

#define CUWHEEL_SHUFFLE(name, Operand, place)                                          \
  template <class T>                                                                   \
  CUWHEEL_INLINE cuwheel::Promoted<T> name(unsigned mask, T value, Operand operand,    \
                                           int width = 32, CUWHEEL_SITE) {             \
    const int by = int(operand & 31);                                                  \
    return cuwheel::shuffle<cuwheel::Promoted<T>>(                                     \
        mask, value, width, site,                                                      \
        [=]([[maybe_unused]] int self, [[maybe_unused]] int start) { return place; }); \
  }
CUWHEEL_SHUFFLE(__shfl_sync, int, start + (by & (width - 1)))
CUWHEEL_SHUFFLE(__shfl_up_sync, unsigned, self - by < start ? self : self - by)
CUWHEEL_SHUFFLE(__shfl_down_sync, unsigned, self + by)
CUWHEEL_SHUFFLE(__shfl_xor_sync, int, self ^ by)
#undef CUWHEEL_SHUFFLE

#define CUWHEEL_REDUCE(name, T, expression)                                              \
  inline T name(unsigned mask, T value, CUWHEEL_SITE) {                                  \
    struct Operation {                                                                   \
      static T of(T a, T b) { return expression; }                                       \
    };                                                                                   \
    return T(cuwheel::running->meet(cuwheel::fold<T, Operation>, mask, value, 0, site)); \
  }
CUWHEEL_REDUCE(__reduce_add_sync, unsigned, a + b)
CUWHEEL_REDUCE(__reduce_add_sync, int, int(unsigned(a) + unsigned(b)))
CUWHEEL_REDUCE(__reduce_min_sync, unsigned, a < b ? a : b)
CUWHEEL_REDUCE(__reduce_min_sync, int, a < b ? a : b)
CUWHEEL_REDUCE(__reduce_max_sync, unsigned, a < b ? b : a)
CUWHEEL_REDUCE(__reduce_max_sync, int, a < b ? b : a)
CUWHEEL_REDUCE(__reduce_and_sync, unsigned, (a & b))
CUWHEEL_REDUCE(__reduce_or_sync, unsigned, a | b)
CUWHEEL_REDUCE(__reduce_xor_sync, unsigned, a ^ b)
#undef CUWHEEL_REDUCE

inline void __threadfence_block() { std::atomic_signal_fence(std::memory_order_seq_cst); }
inline void __threadfence() { std::atomic_thread_fence(std::memory_order_seq_cst); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned, CUWHEEL_SITE) { cuwheel::poll(nullptr, site); }
inline long long clock64() { return static_cast<long long>(1e9 * cuwheel::seconds()); }

[[noreturn]] inline void __trap(CUWHEEL_SITE) {
  cuwheel::running->fail(cudaErrorLaunchFailure, site, "the kernel called __trap()");
}

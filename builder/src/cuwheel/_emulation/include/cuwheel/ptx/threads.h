// The PTX instructions through which threads meet, and the registers that say where they run.
#pragma once

#include "../pool.h"
#include "arithmetic.h"
#include "spaces.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

inline unsigned lane() { return running->lane(); }
inline size_t dynamic_bytes() { return running->grid().shared_bytes; }

inline unsigned multiprocessor() {
  static std::atomic<unsigned> next{0};
  static thread_local const unsigned own = next++ % cores();
  return own;
}

enum class Shuffle { up, down, bfly, idx };

// The lane to read from, or -1 if that is outside the caller's segment.
inline int source_lane(Shuffle mode, Bits operand, Bits limits) {
  const int self = lane(), by = operand & 31, segment = limits >> 8 & 31;
  const int last = (self & segment) | (limits & 31 & ~segment);
  if (mode == Shuffle::up) return self - by >= last ? self - by : -1;
  const int source = mode == Shuffle::down   ? self + by
                     : mode == Shuffle::bfly ? self ^ by
                                             : (self & segment) | (by & ~segment);
  return source <= last ? source : -1;
}

inline Bits shuffle(Bits value, int source, Bits mask, CUWHEEL_SITE) {
  return __shfl_sync(u32(mask), u32(value), source < 0 ? lane() : source, 32, site);
}

template <class T>
Bits match_all(Bits value, Bits mask, CUWHEEL_SITE) {
  int all;
  return __match_all_sync(u32(mask), T(value), &all, site);
}

// A barrier for a part of the block. It counts whole warps, for each of which one lane arrives.
inline void named_barrier(Bits number, Bits threads, bool waits, CUWHEEL_SITE) {
  constexpr unsigned kCount = 16, kPhase = 2 * kMaxThreads;
  // Atomics show the checker the order. A block may end with arrivals that nothing waits for.
  static thread_local struct {
    uint64_t block;
    std::atomic<unsigned> state;
  } barriers[kCount];
  Block& block = *running;
  if (number >= kCount || !threads || threads > kMaxThreads || threads % 32) {
    block.fail(cudaErrorIllegalInstruction, site,
               "a barrier has a number below 16, and a count that is a multiple of 32");
  }
  if (lane() == unsigned(__builtin_ctz(__ballot_sync(~0u, 1, site)))) {
    auto& [owner, state] = barriers[number];
    if (owner != block.started) owner = block.started, state = 0;
    const unsigned seen = state += 32, phase = seen / kPhase;
    if (seen % kPhase >= threads) state += kPhase - seen % kPhase;
    while (waits && state / kPhase == phase) {
      block.wait((owner << 32 | phase) * kCount + number, site);
    }
  }
  if (waits) __syncwarp(~0u, site);
}

// Has `Work` do an operation for the whole warp, from what each lane has put in its `Part`.
template <class Part, void (*Work)(Part* const*)>
void as_a_warp(Part& own, Site site) {
  const Lane::Combine combine = [](Lane* warp, unsigned group) {
    if (~group) {
      running->fail(cudaErrorIllegalInstruction, warp[__builtin_ctz(group)].site,
                    "a matrix operation requires all 32 lanes of a warp");
    }
    Part* parts[32];
    for (int i = 0; i < 32; ++i) parts[i] = reinterpret_cast<Part*>(warp[i].value);
    Work(parts);
  };
  running->meet(combine, ~0u, uintptr_t(&own), 0, site);
}

// Each of N matrices is 8 rows of 8 16-bit elements, and lane 8m + r has row r of matrix m.
template <int N, bool Transposes>
struct MatrixRows {
  Vector<u16, 8> row;
  Registers<N> held;

  static void spread(MatrixRows* const* lanes) {
    for (int i = 0; i < 32 * N; ++i) {
      const int lane = i % 32, first = i / 32 * 8, line = lane / 4, along = lane % 4 * 2;
      const auto element = [&](int at) -> Bits {
        return Transposes ? lanes[first + at]->row.at[line] : lanes[first + line]->row.at[at];
      };
      lanes[lane]->held.at[i / 32] = element(along) | element(along + 1) << 16;
    }
  }
};

// The lanes of a GPU come to it together, and so see what the others have stored.
template <int N, bool Transposes>
Registers<N> load_matrices(Bits address, bool is_shared, CUWHEEL_SITE) {
  using Part = MatrixRows<N, Transposes>;
  Part own;
  __syncwarp(~0u, site);
  if (lane() < 8 * N) {
    own.row = *aligned<Vector<u16, 8>>(is_shared ? Windows::pointer(address, site) : address, site);
  }
  as_a_warp<Part, Part::spread>(own, site);
  return own.held;
}

inline Bits transpose(Bits pair, CUWHEEL_SITE) {
  const unsigned line = lane() / 4, source = lane() % 4 * 8 + line / 2;
  const Bits low = shuffle(pair, source, ~0u, site), high = shuffle(pair, source + 4, ~0u, site);
  return pack<32>({low >> line % 2 * 16, high >> line % 2 * 16});
}

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

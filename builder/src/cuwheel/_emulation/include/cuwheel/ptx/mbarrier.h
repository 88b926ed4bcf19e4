// A barrier in memory, at which arriving and waiting are separate steps.
#pragma once

#include "../synchronise.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace mbarrier {

// Its state has the pending arrivals, the number for each phase, and the count of phases.
constexpr uint64_t kExpected = 1 << 24, kPhase = kExpected * kExpected;

constexpr uint64_t initial(uint64_t count) { return count * kExpected + count; }

// A hidden one would hide cuda::barrier, and GCC would warn of each class that holds one.
struct __attribute__((visibility("default"))) Nothing {
  void operator()() const {}
};

// Returns the state before. The last to arrive calls `complete`.
template <class Complete = Nothing>
uint64_t arrive(uint64_t& state, uint64_t count, bool drops, CUWHEEL_SITE,
                Complete&& complete = {}) {
  const uint64_t change = count + (drops ? kExpected : 0);
  const uint64_t before = __atomic_fetch_sub(&state, change, __ATOMIC_ACQ_REL);
  if (before % kExpected < count) {
    const char* what = "more threads arrive at this barrier than its count, which init() sets";
    if (running) running->fail(cudaErrorLaunchFailure, site, "%s", what);
    assert_fail(what, site.file, site.line, "");
  }
  if (before % kExpected == count) {
    complete();
    __atomic_fetch_add(&state, kPhase + (before - change) % kPhase / kExpected, __ATOMIC_ACQ_REL);
  }
  return before;
}

inline bool parity(uint64_t state) { return state / kPhase % 2; }

// Whether the latest phase of that parity is over. The caller may be asking in a loop.
inline bool has_ended(const uint64_t& state, bool of_parity, CUWHEEL_SITE) {
  const uint64_t now = __atomic_load_n(&state, __ATOMIC_ACQUIRE);
  if (parity(now) != of_parity) return true;
  running ? running->wait(uintptr_t(&state) ^ now, site) : void(sched_yield());
  return false;
}

inline void wait(const uint64_t& state, bool of_parity, Site site) {
  while (!has_ended(state, of_parity, site)) {
  }
}

}  // namespace mbarrier
}  // namespace cuwheel CUWHEEL_PRIVATE

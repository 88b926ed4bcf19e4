// The loops over a block's threads, into which a kernel's body is inlined.
//
// The body takes the built-in names as parameters, because in a shared library it costs a call to
// reach a thread_local. Device functions use the global ones.
#pragma once

#include <type_traits>

#include "block.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Barrier {
  Block& block;
  CUWHEEL_INLINE void operator()(Site site = Site::here()) const { block.barrier(site); }
};

// The test of bounds at the top of an elementwise body. A first pass runs the body only that far.
// If every thread is inside, the second leaves the test out.
struct Guard {
  enum Pass { kPlain, kProbe, kAllInside } pass;
  unsigned* outside;

  bool ends_probe(bool inside) const {
    if (pass == kProbe) *outside |= !inside;
    return pass == kProbe;
  }
  bool admits(bool inside) const { return pass == kAllInside || inside; }
};

template <class Body>
CUWHEEL_OUTLINE void any_loop(const void* erased, Block& block) {
  const Body body = *static_cast<const Body*>(erased);
  const uint3 index = block.index;
  const dim3 size = block.size, grid_size = block.grid_size;
  uint3& published = *block.thread_index;
  for (uint3 at = published; at.z < size.z; ++at.z, at.y = 0) {
    for (; at.y < size.y; ++at.y, at.x = 0) {
      published = at;
      for (; at.x < size.x; ++at.x) {
        published.x = at.x;
        Body own = body;  // A thread may change its parameters.
        own(at, index, size, grid_size, Barrier{block}, Guard{Guard::kPlain, nullptr});
        if (__builtin_expect(block.interleaved, 0)) return;
      }
    }
  }
}

template <class... Types>
constexpr bool are_numbers = (std::is_arithmetic_v<Types> && ...);

// An elementwise body calls nothing that reads threadIdx or waits, so nothing but the body need be
// in the loop. With no branch, and indices that cannot overflow, the compiler vectorises that.
template <class Body>
__attribute__((flatten)) void elementwise_loop(const void* erased, Block& block) {
  const Body body = *static_cast<const Body*>(erased);
  const uint3 index = block.index;
  const dim3 size = block.size, grid_size = block.grid_size;
  if (size.x > kMaxThreads || index.x >= 1u << 21) return any_loop<Body>(erased, block);
  unsigned outside = 0;
  const auto each_thread = [&](Guard::Pass pass) {
    for (unsigned z = 0; z < size.z; ++z) {
      for (unsigned y = 0; y < size.y; ++y) {
        for (int x = 0; x < int(size.x); ++x) {
          Body own = body;
          own({unsigned(x), y, z}, index, size, grid_size, Barrier{block}, Guard{pass, &outside});
        }
      }
    }
  };
  each_thread(Guard::kProbe);
  outside ? any_loop<Body>(erased, block) : each_thread(Guard::kAllInside);
}

#if defined(__x86_64__) && defined(__linux__)
template <class Body>
__attribute__((target("avx2"), flatten)) void avx2_loop(const void* erased, Block& block) {
  elementwise_loop<Body>(erased, block);
}
#endif

using Loop = void (*)(const void* body, Block&);

// For a body that brings its own.
template <class Body>
constexpr std::nullptr_t own_loop = nullptr;

#ifdef CUWHEEL_CHECK
// Every access in here would call a hook, so the checker steps the threads. It also reads the
// kernel's name from this function's.
template <class Body>
void checked_loop(const void* erased, Block& block) {
  const Body body = *static_cast<const Body*>(erased);
  const uint3 index = block.index;
  const dim3 size = block.size, grid_size = block.grid_size;
  uint3 at = *block.thread_index;
  check::Worker& worker = check::worker();
  do {
    Body own = body;
    own(at, index, size, grid_size, Barrier{block}, Guard{Guard::kPlain, nullptr});
    if (++at.x == size.x && (at.x = 0, ++at.y == size.y)) at.y = 0, ++at.z;
  } while (check::next_thread(worker));
}
#endif

template <class Body, bool Elementwise>
Loop best_loop() {
#ifdef CUWHEEL_CHECK
  return checked_loop<Body>;
#else
  if constexpr (!std::is_null_pointer_v<decltype(own_loop<Body>)>) {
    return own_loop<Body>;
  } else if constexpr (Elementwise) {
#if defined(__x86_64__) && defined(__linux__)
    return __builtin_cpu_supports("avx2") ? avx2_loop<Body> : any_loop<Body>;
#else
    return elementwise_loop<Body>;
#endif
  } else {
    return any_loop<Body>;
  }
#endif
}

}  // namespace cuwheel CUWHEEL_PRIVATE

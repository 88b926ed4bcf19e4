// Running a block's threads as loops from one barrier to the next, with no stacks of their own.
//
// `phases.py` rewrites the body so that it returns at a barrier, and can resume after any. Phase 0
// starts at the top, and phase n after the nth barrier of the text. The compiler makes a loop of
// each, without what that phase skips.
#pragma once

#include <stddef.h>

#include "kernel.h"
#include "loops.h"

namespace cuwheel CUWHEEL_PRIVATE {

// The rewriter looks for this name. The checker and debuggers follow the text as it was written.
#if defined(__OPTIMIZE__) && !defined(CUWHEEL_CHECK)
struct cuwheel_runs_in_phases;
#endif

// One variable of every thread. The padding spreads the variables over the cache's sets.
struct alignas(64) Slot {
  static constexpr size_t kItem = 8;
  char bytes[kMaxThreads * kItem + 64];
};

// One thread's way through the body.
struct Phase {
  const unsigned number;
  const ptrdiff_t thread;
  Slot* const slots;
  unsigned& next;  // Left at 0 if the thread returns.
  bool resuming = number != 0;

  CUWHEEL_INLINE bool is_among(unsigned first, unsigned last) const {
    return first <= number && number <= last;
  }

  CUWHEEL_INLINE bool stops_at(unsigned barrier) {
    if (!resuming) return next = barrier, true;
    resuming = number != barrier;
    return false;
  }

  // The thread's variable, which `initial` declares and returns.
  template <unsigned Index, class Initial, class T = std::invoke_result_t<Initial>>
  CUWHEEL_INLINE T& keep(Initial initial) const {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 64);
    static_assert(std::is_trivially_default_constructible_v<T> || std::is_same_v<T, dim3>);
    T* kept = reinterpret_cast<T*>(slots + Index) + thread;
    if constexpr (sizeof(T) > Slot::kItem) {
      alignas(T) static thread_local char large[kMaxThreads][sizeof(T)];
      kept = reinterpret_cast<T*>(large[thread]);
    }
    if (!resuming) new (kept) T(initial());
    return *kept;
  }
};

// Where each of a block's threads goes on. It lies on the driver's stack, as do the slots, so that
// the compiler can tell both from shared memory.
struct Progress : Stops {
  static constexpr unsigned kMixed = ~0u;
  Slot* slots;
  unsigned phase = 0;

  Progress(Slot* kept, const char* its_file, const int* its_lines, dim3 size) : slots(kept) {
    file = its_file, lines = its_lines, count = size.x * size.y * size.z;
    memset(next, 0, count * sizeof *next);
  }

  CUWHEEL_OUTLINE bool advance(Block& block) {
    if (block.interleaved) block.rejoin();
    unsigned differs = 0;
    for (unsigned i = 0; i < count; ++i) differs |= next[i] ^ next[0];
    if (differs) require_one_line(block);
    phase = differs ? kMixed : next[0];
    *block.thread_index = {0, 0, 0};
    return phase;
  }

 private:
  void require_one_line(Block& block) const {
    uint3& at = *block.thread_index = {0, 0, 0};
    for (int i = 0, met = 0; i < int(count); ++i, cuwheel::advance(at, block.size)) {
      const int line = lines[next[i]];
      if (line && met && line != met) block.fail_apart({file, line}, {file, met});
      met = line ? line : met;
    }
  }
};

template <class... Types>
constexpr bool are_scalars = (std::is_scalar_v<Types> && ...);

// `IsClosed` means that the body calls nothing that could read threadIdx, or wait.
template <class Body, bool HasOnlyScalars, bool IsClosed, size_t Slots, int... Lines>
class Phased {
 public:
  Phased(const Body& body, const char* file) : body_(&body), file_(file) {}

  static void run(const void* erased, Block& block) {
    Phased& self = *static_cast<Phased*>(const_cast<void*>(erased));
    if (block.interleaved) return some_threads(self.body_.get(), block);
    // A copy can stay in registers, but a thread may keep a pointer into a parameter.
    std::conditional_t<HasOnlyScalars, const Body, const Body&> body = self.body_.get();
    static constexpr int lines[] = {0, Lines...};
    Slot slots[Slots + 1];
    Progress own(slots, self.file_, lines, block.size);
    block.stops = &own;
    do {
      if (own.phase == Progress::kMixed) some_threads(self.body_.get(), block);
      all_threads(body, block, own, slots, std::make_index_sequence<1 + sizeof...(Lines)>());
    } while (own.advance(block));
  }

 private:
  template <size_t... Numbers>
  static CUWHEEL_INLINE void all_threads(const Body& body, Block& block, Progress& own, Slot* slots,
                                         std::index_sequence<Numbers...>) {
    const unsigned phase = own.phase;
    ((phase == Numbers ? all_threads_in(Numbers, body, block, own.next, slots) : void()), ...);
  }

  static CUWHEEL_INLINE void all_threads_in(unsigned phase, const Body& body, Block& block,
                                            unsigned* next, Slot* slots) {
    const uint3 index = block.index;
    const dim3 size = block.size, grid_size = block.grid_size;
    uint3& published = *block.thread_index;
    const bool& is_interleaved = block.interleaved;
    ptrdiff_t row = 0;
    for (unsigned z = 0; z < size.z; ++z) {
      for (unsigned y = 0; y < size.y; ++y, row += size.x) {
        if (!IsClosed) published = {0, y, z};
        for (int x = 0; x < int(size.x); ++x) {
          if (!IsClosed) published.x = unsigned(x);
          unsigned stop = 0;
          body({unsigned(x), y, z}, index, size, grid_size, Barrier{block},
               Phase{phase, row + x, slots, stop});
          next[row + x] = stop;
          if (!IsClosed && __builtin_expect(is_interleaved, 0)) return;
        }
      }
    }
  }

  // From `threadIdx` on, where some have returned, or one waits and so the rest have fibers.
  CUWHEEL_OUTLINE static void some_threads(const Body& body, Block& block) {
    Progress& all = *static_cast<Progress*>(block.stops);
    const dim3 size = block.size;
    uint3& published = *block.thread_index;
    for (uint3 at = published; at.z < size.z; advance(at, size)) {
      const unsigned thread = (at.z * size.y + at.y) * size.x + at.x;
      const unsigned phase = std::exchange(all.next[thread], 0);
      published = at;
      if (phase || !all.phase) {
        body(at, block.index, size, block.grid_size, Barrier{block},
             Phase{phase, thread, all.slots, all.next[thread]});
      }
      if (block.interleaved) return;
    }
  }

  Argument<Body> body_;
  const char* file_;
};

template <bool HasOnlyScalars, bool IsClosed, size_t Slots, int... Lines, class Body>
auto in_phases(const Body& body, Site site = Site::here()) {
  return Phased<Body, HasOnlyScalars, IsClosed, Slots, Lines...>(body, site.file);
}

template <class Body, bool HasOnlyScalars, bool IsClosed, size_t Slots, int... Lines>
constexpr Loop own_loop<Phased<Body, HasOnlyScalars, IsClosed, Slots, Lines...>> =
    Phased<Body, HasOnlyScalars, IsClosed, Slots, Lines...>::run;

}  // namespace cuwheel CUWHEEL_PRIVATE

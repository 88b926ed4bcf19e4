// Running the blocks of a grid on one core.
//
// A block's threads run as a plain loop, on the driver fiber. Once one of them has to wait for the
// others, the block is interleaved: that thread keeps the driver, each later one gets a fiber of
// its own, and they take turns from one wait to the next.
#pragma once

#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#ifdef _WIN32
#include "windows_fiber.h"
#else
#include "fiber.h"
#endif
#include "grid.h"
#include "path.h"

namespace cuwheel CUWHEEL_PRIVATE {

// Null outside a kernel.
inline thread_local Block* running = nullptr;

class Block {
 public:
  uint3* const thread_index = &threadIdx;
  bool interleaved = false;
  Stops* stops = nullptr;
  uint3 index;
  dim3 size, grid_size;
  uint64_t started = 0;  // The blocks that this system thread has begun.
  alignas(1024) char dynamic_shared[kMaxShared + 1024];

  // This system thread's.
  static Block& own() {
    static thread_local struct Owner {
      Block* block = nullptr;
      ~Owner() { delete block; }
    } owner;
    // Under Clang this initialises the file's thread_local variables, which can lead back here.
    [[maybe_unused]] const uint3& first = threadIdx;
    return *(owner.block ? owner.block : owner.block = new Block);
  }

  // Takes blocks of the grid until there are none left.
  void work_on(Grid& grid, Span first = {}) {
    if (!driver_.exists() && !driver_.create(drive, 0)) {
      return grid.fault.set(cudaErrorLaunchOutOfResources, kNoStack);
    }
    grid_ = &grid;
    taken_ = first;
    blockDim = size = grid.threads;
    gridDim = grid_size = grid.blocks;
    forbid(dynamic_shared + grid.shared_bytes, sizeof dynamic_shared - grid.shared_bytes, true);
    running = this;
    CUWHEEL_TELL(join(*this));
    host_.switch_to(driver_);
    CUWHEEL_TELL(part());
    running = nullptr;
    stops = nullptr;
    forbid(dynamic_shared, sizeof dynamic_shared, false);
    if (grid.fault.claimed) {
      // They may have been left in the middle of the kernel.
      driver_.destroy();
      for (Thread& thread : threads_) thread.own.destroy();
      memset(paths_, 0, sizeof paths_);
    }
  }

  // Abandons the launch.
  [[noreturn]] CUWHEEL_OUTLINE __attribute__((format(printf, 4, 5))) void fail(cudaError_t error,
                                                                               Site site,
                                                                               const char* format,
                                                                               ...) {
    char what[512], text[sizeof(Fault::text)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(text, sizeof text, "%.400s:%d: %s (block %u,%u,%u, thread %u,%u,%u)", site.file,
             site.line, what, index.x, index.y, index.z, threadIdx.x, threadIdx.y, threadIdx.z);
    grid_->fault.set(error, text);
    abandon();
  }

  [[noreturn]] void fail_apart(Site site, Site other) {
    fail(cudaErrorLaunchFailure, site,
         "not every thread reaches this barrier: others wait at %s:%d. Move the barrier out of "
         "the branch",
         other.file, other.line);
  }

  // Lets the other threads of an interleaved block return too, so that all can start again.
  void rejoin() {
    leave();
    interleaved = false;
    barrier_ = {};
  }

  [[noreturn]] void abandon() {
    CUWHEEL_TELL(suspend());
    (interleaved ? *current_->fiber : driver_).switch_to(host_);
    abort();
  }

  CUWHEEL_UNCHECKED_INLINE void barrier(Site site) {
    if (__builtin_expect(site.line != barrier_.line || site.file != barrier_.file, 0)) {
      open_barrier(site);
    }
    Thread* self = current_;
    *arrived_end_++ = self;
    pass_on(*self->fiber);
  }

  // The same barrier, for threads that may come to it from different lines.
  CUWHEEL_INLINE void join_barrier(Site site) {
    barrier(interleaved && arrived_ != arrived_end_ ? barrier_ : site);
  }

  unsigned count_at_barrier(bool vote, Site site) {
    open_barrier(site);
    votes_ += vote;
    barrier(site);
    return tally_;
  }

  bool is_cooperative() const { return grid_->cooperative; }

  CUWHEEL_OUTLINE void grid_barrier(Site site) {
    Grid& grid = *grid_;
    if (!grid.cooperative) {
      fail(cudaErrorLaunchFailure, site, "a grid barrier requires cudaLaunchCooperativeKernel");
    }
    const uint64_t number = grid_barriers_;
    join_barrier(site);
    // The first thread to go on waits for the other blocks, and so holds up its own.
    if (grid_barriers_ != number) return;
    const uint64_t all = ++grid_barriers_ * grid.count;
    for (++grid.arrivals; grid.arrivals < all; sched_yield()) {
      if (grid.fault.claimed) abandon();
      if (grid.ended && grid.arrivals < all) {
        fail(cudaErrorLaunchFailure, site, "not every block reaches this grid barrier");
      }
    }
    CUWHEEL_TELL(pass_grid_barrier());
  }

  // Waits for the lanes of `mask` that are still alive. Without `combine` it waits for whichever
  // lanes come to the same place, and gives their mask.
  CUWHEEL_UNCHECKED_INLINE uint64_t meet(Lane::Combine combine, unsigned mask, uint64_t value,
                                         unsigned source, Site site) {
    Lane& lane = offer({combine, mask, source, value, 0, site});
    pass_on(*current_->fiber);
    return lane.result;
  }

  unsigned lane() const { return (interleaved ? unsigned(current_ - threads_) : rank()) % 32; }

  Grid& grid() const { return *grid_; }
  const Fiber& fiber() const { return interleaved ? *current_->fiber : driver_; }

  const Path*& path() { return paths_[rank()]; }

  // The thread seems to be waiting for `subject` to change, so now and then the others get a turn.
  void poll(uintptr_t subject, Site site) {
    CUWHEEL_TELL(wait());
    if (++polls_ % 256 == 0) wait_for(subject, site);
  }

  // It is certainly waiting, so the others go first.
  void wait(uintptr_t subject, Site site) {
    CUWHEEL_TELL(wait());
    ++polls_ % 256 ? give_way(site) : wait_for(subject, site);
  }

  // It may be waiting or working, so it may take as long as it likes.
  void take_turns(Site site) {
    if (++turns_ % 1024 == 0) give_way(site);
  }

 private:
  struct alignas(64) Thread {
    Fiber* fiber;
    uint3 index;
    Fiber own;
  };
  struct Warp {
    unsigned live, waiting;
    bool gave_way;       // One of its lanes has, in this round.
    unsigned held_back;  // For how many such rounds lanes have been waiting without a mask.
  };
  struct Poll {
    uintptr_t subject;
    double since;
  };
  static constexpr unsigned kLongestHold = 16;
  static constexpr double kStallSeconds = 0.02;
  static constexpr const char* kNoStack = "there is no memory for the threads' stacks";

  static void drive() noexcept {
    Block& block = *running;
    Fiber::entered(&block.host_);
    for (;;) {
      block.run_blocks();
      block.driver_.switch_to(block.host_);
    }
  }

  static void serve() noexcept {
    Block& block = *running;
    Fiber::entered();
    for (;;) {
      block.grid_->run_threads(block.grid_->body, block);
      block.leave();
    }
  }

  void run_blocks() {
    Grid& grid = *grid_;
    uint3& block_index = blockIdx;
    while (taken_.at < taken_.end || take_more()) {
      const uint64_t at = taken_.at, row = at / grid_size.x;
      // In registers: reading back a half-updated index would wait for all of the block's stores.
      uint3 next = {unsigned(at % grid_size.x), unsigned(row % grid_size.y),
                    unsigned(row / grid_size.y)};
      for (; taken_.at < taken_.end; advance(next, grid_size)) {
        ++taken_.at;
        if (grid.fault.claimed.load(std::memory_order_relaxed)) return;
        block_index = next, index = next;
        *thread_index = {0, 0, 0};
        interleaved = false;
        barrier_ = {};
        grid_barriers_ = 0;
        ++started;
        CUWHEEL_TELL(begin_block(taken_.at - 1));
        driver_.announce(0);
        grid.run_threads(grid.body, *this);
        if (interleaved) leave();
        if (grid.cooperative) ++grid.ended;
      }
    }
  }

  bool take_more() {
    Grid& grid = *grid_;
    const uint64_t at = grid.next.fetch_add(grid.chunk);
    taken_ = {at, at + grid.chunk < grid.count ? at + grid.chunk : grid.count};
    return at < grid.count;
  }

  unsigned rank() const {
    return thread_index->x + size.x * (thread_index->y + size.y * thread_index->z);
  }

  CUWHEEL_OUTLINE void interleave(Site site) {
    CUWHEEL_TELL(suspend());
    const unsigned first = rank(), count = size.x * size.y * size.z;
    memset(warps_, 0, sizeof warps_);
    ready_ = ready_end_ = queues_[0];
    next_round_ = next_round_end_ = queues_[1];
    arrived_ = arrived_end_ = queues_[2];
    uint3 at = *thread_index;
    for (unsigned i = first; i < count; ++i, advance(at, size)) {
      Thread& thread = threads_[i];
      thread.index = at;
      thread.fiber = i == first ? &driver_ : &thread.own;
      if (!thread.fiber->exists() && !thread.own.create(serve, i)) {
        fail(cudaErrorLaunchOutOfResources, site, "%s", kNoStack);
      }
      warps_[i / 32].live |= 1u << i % 32;
      if (i != first) *ready_end_++ = &thread;
    }
    current_ = &threads_[first];
    live_ = count - first;
    votes_ = 0;
    polled_ = false;
    stall_ = {};
    interleaved = true;
  }

  CUWHEEL_INLINE void pass_on(Fiber& from) {
    if (__builtin_expect(ready_ == ready_end_, 0)) start_round();
    Thread* next = current_ = *ready_++;
    *thread_index = next->index;
    next->fiber->announce(unsigned(next - threads_));
    from.switch_to(*next->fiber);
  }

  // The thread has ended. The driver goes on when all have, and another fiber with a later block.
  CUWHEEL_UNCHECKED_INLINE void leave() {
    const unsigned self = unsigned(current_ - threads_);
    Fiber& fiber = *current_->fiber;
    warps_[self / 32].live &= ~(1u << self % 32);
    if (--live_) return pass_on(fiber);
    CUWHEEL_TELL(suspend());
    fiber.switch_to(driver_);
  }

  CUWHEEL_OUTLINE void open_barrier(Site site) {
    if (!interleaved) interleave(site);
    if (arrived_ != arrived_end_ && !site.is(barrier_)) {
      fail_apart(site, barrier_);
    }
    barrier_ = site;
  }

  CUWHEEL_UNCHECKED Lane& offer(const Lane& part) {
    if (!interleaved) interleave(part.site);
    const unsigned self = unsigned(current_ - threads_), bit = 1u << self % 32;
    if (!(part.mask & bit)) {
      fail(cudaErrorIllegalInstruction, part.site, "the mask 0x%08x leaves out the calling lane",
           part.mask);
    }
    warps_[self / 32].waiting |= bit;
    return lanes_[self] = part;
  }

  // Every live thread has had its turn. Finds those that can go on.
  CUWHEEL_OUTLINE void start_round() {
    CUWHEEL_TELL(suspend());
    Thread** spare = next_round_ == queues_[0] || arrived_ == queues_[0]
                         ? queues_[next_round_ == queues_[1] || arrived_ == queues_[1] ? 2 : 1]
                         : queues_[0];
    if (unsigned(arrived_end_ - arrived_) == live_) {
      CUWHEEL_TELL(pass_barrier());
      tally_ = votes_;
      for (unsigned warp = 0; stops && 32 * warp < stops->count; ++warp) {
        const unsigned others = stopped(warp, ~0u);
        if (others) fail_apart(barrier_, stops->site(32 * warp + __builtin_ctz(others)));
      }
      votes_ = 0;
      ready_ = arrived_, ready_end_ = arrived_end_;
      arrived_ = arrived_end_ = spare;
      return;
    }
    for (unsigned warp = 0; warp < kMaxThreads / 32; ++warp) {
      if (warps_[warp].waiting) settle(warp);
      warps_[warp].gave_way = false;
    }
    if (next_round_ == next_round_end_) report_deadlock();
    ready_ = next_round_, ready_end_ = next_round_end_;
    next_round_ = next_round_end_ = spare;
  }

  // Those of these lanes that seem to have returned, but wait at a barrier.
  unsigned stopped(unsigned warp, unsigned mask) const {
    unsigned found = 0;
    each_lane(stops ? mask & ~warps_[warp].live : 0, [&](unsigned i) {
      found |= unsigned(32 * warp + i < stops->count && stops->next[32 * warp + i]) << i;
    });
    return found;
  }

  // Completes the warp's operations that all their lanes have reached.
  void settle(unsigned number) {
    Warp& warp = warps_[number];
    Lane* lanes = &lanes_[32 * number];
    const unsigned waited = warp.waiting;
    const auto release = [&](unsigned group) {
      // Lanes of the mask that have returned count as having met the others.
      if (group)
        CUWHEEL_TELL(meet(number, group | (lanes[__builtin_ctz(group)].mask & ~warp.live)));
      warp.waiting &= ~group;
      each_lane(group, [&](unsigned i) { *next_round_end_++ = &threads_[32 * number + i]; });
    };
    const auto order = [&](unsigned i, unsigned j) {
      const int by_path = Path::compare(paths_[32 * number + i], paths_[32 * number + j]);
      return by_path ? by_path : lanes[i].site.line - lanes[j].site.line;
    };
    // A lane that keeps giving way may be waiting for one that is ahead of it.
    const bool is_overdue = warp.gave_way && ++warp.held_back > kLongestHold;
    unsigned earliest = 0;
    for (unsigned left = waited, group; left; left &= ~group) {
      const unsigned leader = __builtin_ctz(left);
      const Lane& first = lanes[leader];
      group = 0;
      each_lane(left, [&](unsigned i) {
        const bool same = lanes[i].combine == first.combine && lanes[i].mask == first.mask;
        group |= unsigned(same && (first.combine || !order(i, leader))) << i;
      });
      if (!first.combine) {
        each_lane(group, [&](unsigned i) { lanes[i].result = group; });
        if (is_overdue) release(group);
        if (!earliest || order(leader, __builtin_ctz(earliest)) < 0) earliest = group;
      } else if (group == (first.mask & warp.live) && !stopped(number, first.mask)) {
        first.combine(lanes, group);
        release(group);
      }
    }
    // Lanes that are behind go first, so that they can catch up, as they would on a GPU.
    if (warp.waiting == waited && !warp.gave_way) release(earliest);
    if (!warp.waiting) warp.held_back = 0;
  }

  [[noreturn]] void report_deadlock() {
    unsigned warp = 0;
    while (!warps_[warp].waiting) ++warp;
    const unsigned self = 32 * warp + __builtin_ctz(warps_[warp].waiting);
    *thread_index = threads_[self].index;
    fail(cudaErrorLaunchFailure, lanes_[self].site,
         "not every lane of the mask 0x%08x reaches this warp operation. Name only those that do",
         lanes_[self].mask);
  }

  CUWHEEL_OUTLINE void wait_for(uintptr_t subject, Site site) {
    if (!interleaved) interleave(site);
    if (!polled_) memset(polling_, 0, sizeof polling_);
    polled_ = true;
    Poll& wait = polling_[current_ - threads_];
    const double now = seconds();
    if (wait.subject != subject) wait = {subject, now};
    if (now - wait.since > kPatienceSeconds) {
      fail(cudaErrorLaunchTimeout, site,
           "this loop has waited %d s for another thread, which is at a barrier or in a block that "
           "has not started. At most %u blocks run at a time",
           kPatienceSeconds, kMaxResident);
    }
    if (ready_ == ready_end_) sched_yield();
    give_way(site);
  }

  CUWHEEL_OUTLINE void give_way(Site site) {
    if (grid_->fault.claimed) abandon();
    if (!interleaved) interleave(site);
    if (ready_ == ready_end_) start_others_if_stalled();
    warps_[(current_ - threads_) / 32].gave_way = true;
    *next_round_end_++ = current_;
    pass_on(*current_->fiber);
  }

  // It may be waiting for a block that a GPU, with its many multiprocessors, would have started.
  void start_others_if_stalled() {
    const uint64_t next = grid_->next;
    if (next >= grid_->count && taken_.at >= taken_.end) return;
    const double now = seconds();
    if (stall_.subject != next + 1) stall_ = {uintptr_t(next + 1), now};
    if (now - stall_.since < kStallSeconds) return;
    if (reinforce(*grid_, taken_)) taken_ = {};
    stall_.since = now;
  }

  Grid* grid_;
  Span taken_;
  Poll stall_;
  uint64_t grid_barriers_;
  Thread* current_;
  // Three lists, each in one of `queues_`: who runs in this round, who in the next, and who is at
  // the barrier.
  Thread **ready_, **ready_end_, **next_round_, **next_round_end_, **arrived_, **arrived_end_;
  Site barrier_;
  unsigned live_, votes_, tally_, polls_ = 0, turns_ = 0;
  bool polled_;
  Fiber host_, driver_;
  Warp warps_[kMaxThreads / 32];
  Thread* queues_[3][kMaxThreads];
  Thread threads_[kMaxThreads];
  Lane lanes_[kMaxThreads];
  Poll polling_[kMaxThreads];
  const Path* paths_[kMaxThreads] = {};
};

inline Path::Path(unsigned place) : place_(place) {
  if (!running) return;
  own_ = &running->path();
  outer_ = *own_;
  depth_ = outer_ ? outer_->depth_ + 1 : 0;
  const Path* self = this;
  asm("" : "+r"(self));  // Or GCC 13 warns that it dangles, though the destructor takes it back.
  *own_ = self;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

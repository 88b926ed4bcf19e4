// Comparing an access with the records of earlier ones, and recording it.
#pragma once

#include "session.h"

namespace cuwheel::check {

class Races {
 public:
  Progress progress;

  explicit Races(Clock& clock) : clock_(clock) { progress.stamp = &clock.stamp; }

  // A read of shared memory that two threads have read since the clock last ticked.
  static CUWHEEL_INLINE bool joins_readers(const Clock& clock, const Cells& cells, size_t i,
                                           Record own) {
    const Record differences = cells.last[i] ^ own;
    if (differences & (-kTick | kWrite)) return false;
    if (differences < 32 * kOneThread) return true;
    return cells.write[i] < clock.settled[1] && (cells.last[i] = own, true);
  }

  // An access to global memory that no other thread of the launch has touched.
  template <bool Writes>
  static CUWHEEL_INLINE bool is_alone(const Clock& clock, const Cells& cells, size_t i,
                                      Record own) {
    const Record settled = clock.settled[0], first = cells.first[i];
    if (cells.write[i] >= settled) return false;
    if (first >= settled && (!Writes || (first ^ own) >= kOneThread || cells.last[i] >= settled)) {
      return false;
    }
    return (Writes ? cells.write : cells.first)[i] = own, true;
  }

  // For a plain access, if the region has only this unit. False if it needs a closer look.
  template <bool Writes, bool Shared>
  static CUWHEEL_INLINE bool passes(const Clock& clock, const Cells& cells, size_t i, Record own) {
    if (!clock.is_plainly_after(cells.write[i], Shared)) return false;
    const Record first = cells.first[i];
    if (first < clock.settled[Shared]) return (Writes ? cells.write : cells.first)[i] = own, true;
    const Record last = cells.last[i];
    const bool follows_first = clock.is_plainly_after(first, Shared);
    if constexpr (Writes) {
      if (!follows_first || !clock.is_plainly_after(last, Shared)) return false;
      cells.write[i] = own;
    } else {
      if (first & kWrite || (last & kWrite && last >= clock.settled[Shared])) return false;
      (follows_first ? cells.first : cells.last)[i] = own;
    }
    return true;
  }

  void check(Region& region, Range range, Record own) {
    // The hooks of a struct's copy are a write and then a read, and the copy follows both.
    if (own & (kWrite | kStrong)) {
      progress.accesses.store(progress.accesses.load(std::memory_order_relaxed) + 1,
                              std::memory_order_release);
      settle();
    }
    if (own & kAtomic && !has_updated(range.start)) updated_[++updates_ % updated_.size()] = range;
    for (uintptr_t at = range.start, unit; at < range.end(); at += unit) {
      for (unit = 4; at % unit || unit > range.end() - at;) unit /= 2;
      if (!(region.units & unit)) region.units |= unsigned(unit);
      for (const unsigned other : {4, 2, 1}) {
        if (!(region.units & other)) continue;
        const Cells cells = region.cells(other);
        for (size_t i = at / other; i <= (at + unit - 1) / other; ++i) {
          const Range both{std::max<uintptr_t>(at, i * other), std::min<size_t>(unit, other)};
          compare(region, both, own, cells.write[i]);
          if (cells.first[i] < clock_.settled[region.is_shared()]) continue;
          compare(region, both, own, cells.first[i]);
          compare(region, both, own, cells.last[i]);
        }
      }
      record(region, region.cells(unsigned(unit)), at / unit, own);
    }
  }

  // Once the thread's writes have happened: those that changed nothing were harmless.
  void settle() {
    if (!rewrites_.empty()) judge_rewrites();
  }

  // The thread is in a loop that waits, so the volatile reads on either side expect a change.
  void note_wait() {
    if (last_volatile_) last_volatile_->expects_change = true;
    last_volatile_ = nullptr, is_waiting_ = true;
  }
  void note_volatile_read(Place& place) {
    if (std::exchange(is_waiting_, false)) place.expects_change = true;
    last_volatile_ = &place;
  }
  void begin_block() { leave_thread(), updated_ = {}; }
  bool has_loose_ends() const { return last_volatile_ || !rewrites_.empty(); }
  void leave_thread() { settle(), last_volatile_ = nullptr; }

 private:
  struct Rewrite {
    const Region* region;
    Range range;
    Record own, other;
    uint32_t before;
  };

  static uint32_t value_of(Range range) {
    uint32_t value = 0;
    for (uintptr_t at = range.start; at < range.end(); ++at) {
      value = value << 8 | *reinterpret_cast<const volatile uint8_t*>(at);
    }
    return value;
  }

  bool has_updated(uintptr_t address) const {
    return std::any_of(updated_.begin(), updated_.end(),
                       [=](Range range) { return range.holds(address); });
  }

  void compare(const Region& region, Range both, Record own, Record other) {
    const bool shared = region.is_shared();
    if (other < clock_.settled[shared]) return;
    Place* const reader = Place::numbered[place_of(other & kWrite ? own : other)];
    // As in `old = *p; do {...} while (atomicCAS(p, ...))`, or `if (x < *p) atomicMin(p, x)`.
    if (own & kAtomic && !(other & (kWrite | kStrong)) && thread_of(own) == thread_of(other) &&
        clock_.is_of_block(other) && reader && !reader->expects_change) {
      reader->expects_change = true;
    }
    if (!((own | other) & kWrite)) return;
    const bool both_write = own & other & kWrite, both_strong = own & kStrong && other & kStrong;
    // Volatile shared memory is as often an exchange that lacks a barrier as it is a signal.
    if (both_strong && (!shared || both_write || (own | other) & kAtomic)) return;
    if (clock_.is_after(other, shared)) return;
    // As when the holder of the last ticket resets the counter. An atomic that comes later is seen.
    if (other & kAtomic && own & kWrite && has_updated(both.start)) return;
    Session& session = Session::get();
    if (both_write && !((own | other) & kAtomic)) {
      if (!clock_.is_of_block(other)) session.await_write(other, progress);
      rewrites_.push_back({&region, both, own, other, value_of(both)});
    } else if (!both_write && reader && (both_strong || (own & kWrite ? own : other) & kAtomic)) {
      if (reader->expects_change || reader->is_suspect.exchange(true)) return;
      session.suspect(*reader, race(*session.grid, region, both.start, own, other));
    } else {
      report(region, both.start, own, other);
    }
  }

  void record(const Region& region, const Cells& cells, size_t i, Record own) {
    const bool shared = region.is_shared();
    if (own % kOnePlace == kWrite) return cells.write[i] = own;
    const Record earliest = clock_.earliest_write(shared);
    if (own & kWrite && cells.write[i] < earliest) cells.write[i] = earliest;
    (clock_.is_plainly_after(cells.first[i], shared) ? cells.first : cells.last)[i] = own;
  }

  CUWHEEL_OUTLINE void judge_rewrites() {
    const Inside inside;
    for (const Rewrite& each : rewrites_) {
      if (value_of(each.range) == each.before) continue;
      report(*each.region, each.range.start, each.own, each.other);
    }
    rewrites_.clear();
  }

  void report(const Region& region, uintptr_t address, Record own, Record other) {
    Grid& grid = *Session::get().grid;
    if (grid.fault.claimed || !passed_over_.insert(place_of(own) << 16 | place_of(other)).second) {
      return;
    }
    // One that fails this launch must fail a later one too.
    if (Reporter::get().report(grid, race(grid, region, address, own, other))) passed_over_.clear();
  }

  Clock& clock_;
  std::vector<Rewrite> rewrites_;
  std::set<unsigned> passed_over_;
  std::array<Range, 4> updated_;  // By the block's last few atomics.
  unsigned updates_ = 0;
  Place* last_volatile_ = nullptr;
  bool is_waiting_ = false;
};

}  // namespace cuwheel::check

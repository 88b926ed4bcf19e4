// Which accesses happen before which.
//
// A block has one clock, which ticks at each barrier, warp operation and fence. It takes its times
// in runs from one sequence, so that a time also tells the block, and the launch.
//
// A strong write after a fence is a release. Releases are numbered, and a thread that reads from
// one is taken to know all with lower numbers too. That is more than it does know, so it can hide
// a race but not invent one, and one number does the work of a vector clock.
#pragma once

#include "../include/cuwheel/pool.h"
#include "regions.h"

namespace cuwheel::check {

// What the blocks of a launch share.
class Timeline {
 public:
  static constexpr Record kRun = 16 * kTick;

  struct Release {
    uint64_t number;
    unsigned thread;
    // What it covers is before the last fence, of any scope or of the device's, and either that
    // thread's, or before the last barrier, or before the last operation of that warp.
    Record fence[2], barrier, warp;
  };

  void begin_launch() { start_ = phase_start_ = next_, phase_ = 0; }
  void end_launch() { releases_.clear(); }
  Record start() const { return start_; }

  // Null when there is no time left, which takes hours.
  Record take_run(uint64_t block) {
    const Record run = next_.fetch_add(kRun);
    if (run >= -(kRun << 20) || (run - start_) / kRun >= kMostRuns) return next_ -= kRun, 0;
    blocks()[(run - start_) / kRun] = block;
    return run;
  }
  uint64_t block_of(Record record) const { return blocks()[(record - start_) / kRun]; }

  // The first block to leave a grid barrier finds that all have stopped taking times.
  Record start_of_phase(uint64_t phase) {
    const Locked lock;
    if (std::exchange(phase_, phase) != phase) phase_start_ = next_;
    return phase_start_;
  }

  uint64_t add(uint64_t block, Release release) {
    const Locked lock;
    release.number = ++count_;
    releases_[block].push_back(release);
    return release.number;
  }

  bool was_released(Record record, uint64_t known, bool to_other_block) {
    const Locked lock;
    const auto& all = releases_[block_of(record)];
    const auto is_early = [&](const Release& each) { return each.fence[to_other_block] <= record; };
    auto each = std::partition_point(all.begin(), all.end(), is_early);
    for (const unsigned thread = thread_of(record); each < all.end() && each->number <= known;
         ++each) {
      if (each->thread == thread || record < each->barrier) return true;
      if (each->thread / 32 == thread / 32 && record < each->warp) return true;
    }
    return false;
  }

  // The latest release through this address, or another with the same hash.
  std::atomic<uint64_t>& released_at(uintptr_t address) {
    return latest_[address / 8 * 0x9e3779b97f4a7c15 >> 50];
  }

  static Timeline& get() { return *only_; }
  static void create() { only_ = new Timeline; }

 private:
  static constexpr size_t kMostRuns = 1 << 28;
  uint64_t* blocks() const { return static_cast<uint64_t*>(blocks_.pointer()); }

  static inline Timeline* only_;
  Zeros blocks_{kMostRuns * sizeof(uint64_t)};
  Record start_, phase_start_;
  uint64_t phase_, count_ = 0;
  std::map<uint64_t, std::vector<Release>> releases_;
  std::atomic<uint64_t> latest_[1 << 14] = {};
  alignas(64) std::atomic<Record> next_{kRun};
};

// The order as one block's running thread sees it.
class Clock {
 public:
  Cell stamp;  // The time and the thread.
  // All that is earlier is ordered: on global memory, and on shared.
  Record settled[2];
  Record block_start;
  uint64_t block;
  bool ran_out = false;

  unsigned thread() const { return thread_of(stamp); }

  // The earliest record that shows memory to be set, and which races with nothing.
  Record earliest_write(bool shared) const { return shared ? block_start - 1 : kLongAgo; }

  void begin_block(uint64_t index) {
    block = index, phase_ = 0;
    take_run();
    settled[0] = Timeline::get().start();
    settled[1] = block_start = time_of(stamp);
    last_ = {};
    if (std::exchange(most_known_, 0)) memset(known_, 0, sizeof known_);
    known_to_all_ = 0, awaited_ = 0, has_block_fence_ = false;
  }

  bool has_loose_ends() const { return awaited_; }

  void switch_to(unsigned next) {
    finish_read();
    stamp = time_of(stamp) + next * kOneThread;
  }

  void pass_barrier() {
    finish_read();
    settled[1] = tick();
    known_to_all_ = most_known_;
  }

  void pass_grid_barrier() {
    settled[0] = Timeline::get().start_of_phase(++phase_);
    take_run();
    pass_barrier();
  }

  void meet(unsigned warp, unsigned lanes) {
    finish_read();
    const Record now = some_met_[warp] = tick();
    if (most_known_) {
      uint64_t *known = &known_[32 * warp], most = 0;
      each_lane(lanes, [&](unsigned i) { most = std::max(most, known[i]); });
      each_lane(lanes, [&](unsigned i) { known[i] = most; });
    }
    if (lanes == ~0u) return void(all_met_[warp] = now);
    std::array<Record, 32> joined = {}, *met = &met_[32 * warp];
    each_lane(lanes, [&](unsigned i) { joined[i] = now; });
    each_lane(lanes, [&](unsigned i) {
      each_lane(~lanes, [&](unsigned j) { joined[j] = std::max(joined[j], met[i][j]); });
    });
    each_lane(lanes, [&](unsigned i) { met[i] = joined; });
  }

  // It counts for the whole block: often all fence, and one signals after a barrier.
  void fence(bool of_device) {
    last_.fence[0] = tick();
    if (of_device) last_.fence[1] = last_.fence[0];
    has_block_fence_ |= !of_device;
    last_.number = 0;
  }

  // Before a strong write.
  void release(uintptr_t address) {
    uint64_t number = known();
    if (last_.fence[0]) {
      const Record warp = some_met_[thread() / 32];
      const Record barrier = number && has_block_fence_ ? time_of(stamp) : settled[1];
      if (!last_.number || last_.thread != thread() || last_.barrier != barrier ||
          last_.warp != warp) {
        last_.thread = thread(), last_.barrier = barrier, last_.warp = warp;
        last_.number = Timeline::get().add(block, last_);
      }
      number = std::max(number, last_.number);
    }
    auto& latest = Timeline::get().released_at(address);
    for (uint64_t seen = latest; seen < number && !latest.compare_exchange_weak(seen, number);) {
    }
  }

  // Before a strong read. What that has read from can be known only afterwards. CUDA code commonly
  // has no fence on this side, so none is required.
  void acquire(uintptr_t address) {
    finish_read();
    awaited_ = address;
  }

  // By launches, barriers and warp operations.
  CUWHEEL_INLINE bool is_plainly_after(Record record, bool shared) const {
    if (record < settled[shared]) return true;
    const Record own = stamp, differences = record ^ own;
    if (differences < kOneThread) return true;
    if (!shared) {
      if (differences >= Timeline::kRun && Timeline::get().block_of(record) != block) return false;
      if (record < settled[1]) return true;
    }
    if (thread_of(differences) >= 32) return false;
    const unsigned self = thread_of(own), other = thread_of(record);
    return self == other || record < all_met_[self / 32] ||
           (record < some_met_[self / 32] && record < met_[self][other % 32]);
  }

  bool is_after(Record record, bool shared) {
    if (is_plainly_after(record, shared)) return true;
    const uint64_t number = known();
    return number && Timeline::get().was_released(record, number, !is_of_block(record));
  }

  bool is_of_block(Record record) const {
    return record >= block_start && Timeline::get().block_of(record) == block;
  }

 private:
  void take_run() {
    const Record run = Timeline::get().take_run(block);
    run ? stamp = run + thread() * kOneThread : void(ran_out = true);
  }

  Record tick() {
    const Record next = stamp + kTick;
    time_of(next) % Timeline::kRun ? stamp = next : take_run();
    return time_of(stamp);
  }

  void finish_read() {
    if (!awaited_) return;
    const uint64_t number = Timeline::get().released_at(std::exchange(awaited_, 0));
    known_[thread()] = std::max(known_[thread()], number);
    most_known_ = std::max(most_known_, number);
  }

  uint64_t known() {
    finish_read();
    return std::max(known_[thread()], known_to_all_);
  }

  uintptr_t awaited_;
  uint64_t phase_, known_to_all_, most_known_, known_[kMaxThreads];
  bool has_block_fence_;
  Timeline::Release last_;
  Record all_met_[kMaxThreads / 32], some_met_[kMaxThreads / 32];
  // For each thread, until when it knows what each lane of its warp did.
  std::array<Record, 32> met_[kMaxThreads];
};

}  // namespace cuwheel::check

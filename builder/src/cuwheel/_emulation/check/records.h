// An access, packed into a word that can be stored and loaded whole. Later ones compare greater.
//
// Cores update records without a lock. That can lose one, and with it a report, but invents none.
#pragma once

#include <stdint.h>

namespace cuwheel::check {

// From the top: 35 bits of time, 10 of the thread, 16 of the place, and these.
using Record = uint64_t;
enum Manner : unsigned { kRead = 0, kWrite = 1, kVolatile = 2, kAtomic = 4 };
constexpr unsigned kStrong = kVolatile | kAtomic;
constexpr Record kTick = 1ull << 29, kOneThread = 1 << 19, kOnePlace = 8;
// A write that is before everything.
constexpr Record kLongAgo = kWrite;

inline Record time_of(Record record) { return record & -kTick; }
inline unsigned thread_of(Record record) { return unsigned(record % kTick / kOneThread); }
inline unsigned place_of(Record record) { return unsigned(record % kOneThread / kOnePlace); }

class Cell {
 public:
  operator Record() const { return __atomic_load_n(&record_, __ATOMIC_RELAXED); }
  void operator=(Record record) { __atomic_store_n(&record_, record, __ATOMIC_RELAXED); }

 private:
  Record record_;
};

// For each unit of memory: the last plain write, and two of the accesses that may be concurrent,
// which are reads, atomics and volatile ones. `first` is the oldest that is not ordered before a
// later one. They are separate arrays, so that what is never used takes no memory.
struct Cells {
  Cell *write, *first, *last;
};

}  // namespace cuwheel::check

// A launch, and the plain data that its blocks and their threads work with.
#pragma once

#include <stdint.h>
#include <string.h>
#include <time.h>

#include "errors.h"
#include "vectors.h"

CUWHEEL_PRIVATE inline thread_local uint3 threadIdx, blockIdx;
CUWHEEL_PRIVATE inline thread_local dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace cuwheel CUWHEEL_PRIVATE {

constexpr unsigned kMaxThreads = 1024;
constexpr size_t kDefaultShared = 48 << 10, kMaxShared = 227 << 10;
constexpr int kPatienceSeconds = 10;
// Each block that has started and not ended has a system thread.
#ifdef CUWHEEL_ASAN
constexpr unsigned kMaxResident = 1;
#else
constexpr unsigned kMaxResident = 1024;
#endif

inline double seconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

struct Site {
  const char* file;
  int line;

  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
  bool is(Site other) const {
    return line == other.line && (file == other.file || !strcmp(file, other.file));
  }
};

class Block;
class Offspring;

// One launch, which all cores share.
struct Grid {
  dim3 blocks, threads;
  size_t shared_bytes;
  const void* body;
  // Runs from `threadIdx` to the end of the block, or of the thread if the block is interleaved.
  void (*run_threads)(const void* body, Block&);
  uint64_t count, chunk;
  Fault& fault;
  bool cooperative = false;
  Offspring* offspring = nullptr;
  bool standalone = false;  // It comes from a library's table, whose caller has only host memory.
  std::atomic<uint64_t> next{0};
  // Of a cooperative grid: the arrivals at all its barriers, and the blocks that have ended.
  std::atomic<uint64_t> arrivals{0}, ended{0};
};

// Blocks that a system thread has taken, and not started.
struct Span {
  uint64_t at, end;
};

// Has one more system thread work on the grid, first on `handed`. In pool.h.
inline bool reinforce(Grid& grid, Span handed);

// A thread's part in a warp operation.
struct Lane {
  // Fills in the result of each lane in `group`. Lanes meet if this and their masks are equal.
  using Combine = void (*)(Lane* warp, unsigned group);
  Combine combine;
  unsigned mask, source;
  uint64_t value, result;
  Site site;
};

template <class Visit>
void each_lane(unsigned group, Visit visit) {
  for (; group; group &= group - 1) visit(unsigned(__builtin_ctz(group)));
}

inline void advance(uint3& at, dim3 bounds) {
  if (++at.x < bounds.x) return;
  at.x = 0;
  if (++at.y < bounds.y) return;
  at.y = 0;
  ++at.z;
}

// For a kernel that runs in phases, the barrier that each thread has returned at, or else 0.
struct Stops {
  const char* file;
  const int* lines;  // Of the barriers from 1 on, or 0 for one that goes with any other.
  unsigned count;
  unsigned next[kMaxThreads];

  Site site(unsigned thread) const { return {file, lines[next[thread]]}; }
};

}  // namespace cuwheel CUWHEEL_PRIVATE

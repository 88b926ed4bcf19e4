// The group of any kind, the block and the grid.
#pragma once

#include "../words.h"

namespace cuwheel CUWHEEL_PRIVATE {
// Makes groups and reads their masks, which a project's code cannot.
struct Groups;
}  // namespace cuwheel CUWHEEL_PRIVATE

namespace cooperative_groups {

class thread_group {
 public:
  unsigned long long num_threads() const;
  unsigned long long size() const { return num_threads(); }
  unsigned long long thread_rank() const;
  void sync(CUWHEEL_SITE) const;

 protected:
  friend cuwheel::Groups;
  enum Kind { kLanes, kBlock, kGrid };
  explicit thread_group(Kind kind, unsigned mask = 0, unsigned meta_rank = 0,
                        unsigned meta_size = 1)
      : kind_(kind), mask_(mask), meta_rank_(meta_rank), meta_size_(meta_size) {}

  Kind kind_;
  unsigned mask_, meta_rank_, meta_size_;
};

// Tiles of several warps have memory of their own here.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  // Unlike __syncthreads(), it may be reached from several lines.
  CUWHEEL_INLINE static void sync(CUWHEEL_SITE) { cuwheel::running->join_barrier(site); }
  arrival_token barrier_arrive() const { return {}; }
  void barrier_wait(arrival_token&&, CUWHEEL_SITE) const { sync(site); }

  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static unsigned thread_rank() { return cuwheel::rank_in_block(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }

 private:
  friend thread_block this_thread_block();
  thread_block() : thread_group(kBlock) {}
};

inline thread_block this_thread_block() { return {}; }

template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return this_thread_block();
}

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned;

  bool is_valid() const { return cuwheel::running->is_cooperative(); }
  void sync(CUWHEEL_SITE) const { cuwheel::running->grid_barrier(site); }
  arrival_token barrier_arrive(CUWHEEL_SITE) const { return thread_block::sync(site), 0; }
  void barrier_wait(arrival_token&&, CUWHEEL_SITE) const { sync(site); }

  static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }

 private:
  friend grid_group this_grid();
  grid_group() : thread_group(kGrid) {}
};

inline grid_group this_grid() { return {}; }

inline unsigned long long thread_group::num_threads() const {
  if (kind_ == kLanes) return __builtin_popcount(mask_);
  return kind_ == kBlock ? thread_block::size() : grid_group::size();
}

inline unsigned long long thread_group::thread_rank() const {
  if (kind_ == kLanes) {
    return __builtin_popcount(mask_ & cuwheel::lowest_lanes(cuwheel::running->lane()));
  }
  return kind_ == kBlock ? thread_block::thread_rank() : grid_group::thread_rank();
}

inline void thread_group::sync(cuwheel::Site site) const {
  if (kind_ == kLanes) return __syncwarp(mask_, site);
  kind_ == kBlock ? thread_block::sync(site) : this_grid().sync(site);
}

}  // namespace cooperative_groups

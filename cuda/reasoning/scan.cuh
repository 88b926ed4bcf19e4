// Prefix sums. Each warp has a tile, and the tiles' totals are summed in the same way.
#pragma once

#include "core/array/pooled.h"
#include "cuda/runtime/launch.cuh"

namespace ck::cuda {

constexpr Index kScanRounds = 32, kScanTile = kScanRounds * kWarp;

// With `totals`, writes only those. Else sums in place, each tile from its start if there are any.
template <class T>
__global__ void scan_kernel(Items items, T* values, Index count, const T* starts, T* totals) {
  if (items.mine() >= items.end) return;
  const Index tile = items.mine() / kWarp, lane = threadIdx.x % kWarp;
  const Index end = (tile + 1) * kScanTile < count ? (tile + 1) * kScanTile : count;
  T sum = starts ? starts[tile] : 0;
  for (Index at = tile * kScanTile + lane; at - lane < end; at += kWarp) {
    const T value = at < end ? values[at] : 0;
    const T through = sum_through_lane(value);
    if (!totals && at < end) values[at] = sum + through - value;
    sum += __shfl_sync(kAllLanes, through, kWarp - 1);
  }
  if (totals && lane == 0) totals[tile] = sum;
}

// Replaces each value with the sum of those before it.
template <class T>
void sum_before(CudaGpu& gpu, T* values, Index count) {
  const Index tiles = pieces(count, kScanTile);
  const auto launch = [&](const T* starts, T* totals) {
    launch_items(gpu, "sum counts", tiles * kWarp, kScanRounds, scan_kernel<T>, values, count,
                 starts, totals);
  };
  if (tiles == 1) return launch(nullptr, nullptr);
  const Pooled<T> totals(gpu, tiles);
  launch(nullptr, totals.data());
  sum_before(gpu, totals.data(), tiles);
  launch(totals.data(), nullptr);
}

}  // namespace ck::cuda

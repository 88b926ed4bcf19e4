// A stable radix sort of triples, a digit a pass. Each warp has a tile, and goes through it in
// order.
#pragma once

#include "core/reasoning/joins.h"
#include "core/runtime/interrupt.h"
#include "cuda/reasoning/scan.cuh"

namespace ck::cuda {

constexpr Index kSortRounds = 32, kSortTile = kSortRounds * kWarp;

struct SortPass {
  const Triple* from;
  Triple* to;  // Null to count, and not to move.
  Index count, tiles;
  Digit digit;
  Row* places;  // For each value of the digit and each tile, a count or else its place in `to`.
};

static __global__ void sort_kernel(Items items, SortPass pass) {
  __shared__ Row all_places[kItemThreads / kWarp][Digit::kValues];
  if (items.mine() >= items.end) return;
  const Index tile = items.mine() / kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  Row* const places = all_places[threadIdx.x / kWarp];
  for (unsigned value = lane; value < Digit::kValues; value += kWarp) {
    places[value] = pass.to ? pass.places[value * pass.tiles + tile] : 0;
  }
  __syncwarp();

  const Index end = (tile + 1) * kSortTile < pass.count ? (tile + 1) * kSortTile : pass.count;
  if (!pass.to) {
    for (Index at = tile * kSortTile + lane; at < end; at += kWarp) {
      atomicAdd(places + pass.digit.of(pass.from[at]), 1u);
    }
    __syncwarp();
    for (unsigned value = lane; value < Digit::kValues; value += kWarp) {
      pass.places[value * pass.tiles + tile] = places[value];
    }
    return;
  }
  for (Index at = tile * kSortTile + lane; at - lane < end; at += kWarp) {
    const Triple triple = at < end ? pass.from[at] : Triple{};
    const unsigned value = pass.digit.of(triple);
    // The lanes with this value. __match_any_sync would need sm_70.
    unsigned peers = __ballot_sync(kAllLanes, at < end);
    for (int bit = 0; bit < Digit::kBits; ++bit) {
      const unsigned ones = __ballot_sync(kAllLanes, value >> bit & 1);
      peers &= value >> bit & 1 ? ones : ~ones;
    }
    const unsigned rank = __popc(peers & ((1u << lane) - 1));
    if (at < end) pass.to[places[value] + rank] = triple;
    __syncwarp();
    if (at < end && rank == 0) places[value] += __popc(peers);
    __syncwarp();
  }
}

// As Joiner::sort.
inline void sort_triples(CudaGpu& gpu, Triple* triples, Index count,
                         const std::vector<Digit>& digits, Triple* out) {
  const Index tiles = pieces(count, kSortTile);
  const Pooled<Row> places(gpu, tiles * Digit::kValues);
  Triple *from = triples, *to = out;
  for (const Digit& digit : digits) {
    check_interrupt();
    SortPass pass{from, nullptr, count, tiles, digit, places.data()};
    launch_items(gpu, "count digits", tiles * kWarp, kSortRounds, sort_kernel, pass);
    sum_before(gpu, places.data(), places.size());
    pass.to = to;
    launch_items(gpu, "sort triples", tiles * kWarp, kSortRounds, sort_kernel, pass);
    std::swap(from, to);
  }
  if (from == out) return;
  check(cudaMemcpyAsync(out, from, count * sizeof(Triple), cudaMemcpyDeviceToDevice, gpu.stream()),
        "copy triples");
}

}  // namespace ck::cuda

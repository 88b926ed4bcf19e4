// Every member of every cooperative group. Sums of floats show the order of combination.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "digest.h"

#ifdef WITH_LIBCUDACXX
#include <cuda/atomic>
#endif

namespace cg = cooperative_groups;

struct Wide {
  int a, b, c, d, e;
};

template <class Group>
__device__ void collectives(Note* notes, const Group& group) {
  const int rank = own_rank();
  const float x = scattered(rank);
  NOTE(group.size() + 1000 * group.thread_rank());
  NOTE(group.meta_group_size() + 1000 * group.meta_group_rank());
  NOTE(group.shfl(x, group.size() - 1));
  NOTE(group.any(rank % 67 == 3) + 2 * group.all(rank % 67 != 3));
  NOTE(cg::reduce(group, x, cg::plus<float>()));
  NOTE(cg::reduce(group, rank * 37 % 101, cg::greater<int>()));
  NOTE(cg::reduce(group, x, cg::less<float>()));
  NOTE(cg::reduce(group, rank * 37u, [](unsigned a, unsigned b) { return a ^ b; }));
  NOTE(cg::inclusive_scan(group, x));
  NOTE(cg::exclusive_scan(group, x));
  NOTE(cg::exclusive_scan(group, rank));
  NOTE(cg::exclusive_scan(group, x, cg::less<float>()));
  NOTE(cg::inclusive_scan(group, rank * 1u, [](unsigned a, unsigned b) { return 3 * a + b; }));
  NOTE(cg::invoke_one_broadcast(group, [](int a) { return a + 1; }, 4));
}

template <class Group>
__device__ void within_warp(Note* notes, const Group& group) {
  collectives(notes, group);
  const int rank = own_rank();
  int same;
  NOTE(group.shfl_up(rank, 3));
  NOTE(group.shfl_down(Wide{rank, 1, 2 * rank, 3, -rank}, 2));
  NOTE(group.shfl(char(rank), 0));
  NOTE(group.ballot(rank % 5 < 2));
  NOTE(group.match_any(rank % 7));
  NOTE(group.match_all(rank / 40, same));
  NOTE(same);
}

template <unsigned Size>
__global__ void tiles(Note* notes) {
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  within_warp(notes, tile);
  NOTE(tile.shfl_xor(own_rank(), Size / 2));
  NOTE(tile.shfl(own_rank(), 37));
}

template <unsigned Size>
__global__ void large_tiles(Note* notes) {
  __shared__ cg::block_tile_memory<512> memory;
  __shared__ int values[512];
  const cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(cg::this_thread_block(memory));
  collectives(notes, tile);
  // Tiles do not wait for each other.
  for (unsigned turn = 0; turn <= tile.meta_group_rank(); ++turn) {
    values[own_rank()] = own_rank() + turn;
    tile.sync();
    NOTE(values[own_rank() ^ (Size - 1)]);
    cg::sync(tile);
  }
  const auto half = cg::tiled_partition<Size / 2>(tile);
  NOTE(half.meta_group_rank() + 10 * cg::reduce(half, own_rank(), cg::plus<unsigned>()));
}

enum Partition { kBranch, kBinary, kLabeled, kTiled };

__device__ cg::coalesced_group active() { return cg::coalesced_threads(); }

template <Partition How>
__global__ void coalesced(Note* notes) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const unsigned label = own_rank() < 32 ? 1 : mixed(own_rank()) % 3;
  if (How == kBinary) within_warp(notes, cg::binary_partition(warp, label == 1));
  if (How == kLabeled) within_warp(notes, cg::labeled_partition(warp, label));
  if (How == kTiled) within_warp(notes, cg::tiled_partition(cg::labeled_partition(warp, label), 4));
  if (How == kBranch && label) within_warp(notes, active());
}

__device__ int sum_of(cg::thread_group group, int* room, int value) {
  const int rank = group.thread_rank();
  room[rank] = value;
  group.sync();
  int sum = 0;
  for (unsigned i = 0; i < group.size(); ++i) sum += room[i];
  cg::sync(group);
  return sum;
}

__global__ void any_group(Note* notes) {
  __shared__ int room[128];
  const cg::thread_block block = cg::this_thread_block();
  const int rank = block.thread_rank();
  NOTE(sum_of(block, room, rank));
  const cg::thread_group sixteen = cg::tiled_partition(block, 16);
  NOTE(sum_of(sixteen, room + (rank & -16), rank));
  NOTE(sum_of(cg::tiled_partition(sixteen, 4), room + (rank & -4), rank));
  NOTE(cg::this_thread().size() + 10 * cg::this_thread().thread_rank());
  NOTE(block.group_index());
  NOTE(block.thread_index());
  NOTE(block.dim_threads());
  NOTE(cg::group_size(block) + 1000 * cg::thread_rank(block));
  const cg::grid_group grid = cg::this_grid();
  NOTE(grid.size() + 10000 * grid.thread_rank());
  NOTE(grid.num_blocks() + 100 * grid.block_rank());
  NOTE(grid.dim_blocks());
  NOTE(grid.dim_threads());
  NOTE(grid.thread_index());
  NOTE(grid.is_valid());
}

__global__ void barrier_on_two_lines(Note* notes) {
  __shared__ int values[96];
  const cg::thread_block block = cg::this_thread_block();
  const int rank = block.thread_rank();
  if (rank % 3) {
    values[rank] = rank;
    block.sync();
    NOTE(values[95 - rank]);
  } else {
    values[rank] = -rank;
    cg::sync(block);
    NOTE(values[(rank + 40) % 96]);
  }
  block.barrier_wait(block.barrier_arrive());
}

__device__ int source[300];

__global__ void copies(Note* notes) {
  __shared__ int first[300], second[300];
  const cg::thread_block block = cg::this_thread_block();
  for (int i = own_rank(); i < 300; i += 64) source[i] = i * i, first[i] = second[i] = -1;
  block.sync();
  cg::memcpy_async(block, first, source, 277 * sizeof(int));
  cg::memcpy_async(block, second, 100, source + 5, 200);
  cg::wait(block);
  for (int i = own_rank(); i < 300; i += 64) NOTE(first[299 - i] + 7 * second[i]);
  block.sync();
  const auto warp = cg::tiled_partition<32>(block);
  cg::reduce_store_async(warp, first + own_rank() / 32, int(own_rank()), cg::plus<int>());
  cg::invoke_one(block, [&] { first[2] = 5; });
  block.sync();
  NOTE(first[own_rank() % 3]);
}

#ifdef WITH_LIBCUDACXX
template <unsigned Size>
__global__ void updates(Note* notes) {
  __shared__ int total;
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  const cuda::atomic_ref<int, cuda::thread_scope_block> atomic(total);
  const int rank = own_rank();
  cg::reduce_store_async(tile, atomic, rank, cg::greater<int>());
  __syncthreads();
  NOTE(cg::inclusive_scan_update(tile, atomic, rank));
  NOTE(cg::exclusive_scan_update(tile, atomic, rank, cg::plus<int>()));
  cg::reduce_update_async(tile, atomic, rank, cg::plus<int>());
  __syncthreads();
  NOTE(total);
}
#endif

__device__ int by_block[2][64];

__global__ void whole_grid(Note* notes) {
  const cg::grid_group grid = cg::this_grid();
  NOTE(grid.is_valid());
  for (int turn = 0; turn < 3; ++turn) {
    by_block[blockIdx.x][threadIdx.x] = grid.thread_rank() + turn;
    turn ? cg::sync(grid) : grid.sync();
    if (by_block[1 - blockIdx.x][63 - threadIdx.x] != 127 - int(grid.thread_rank()) + turn)
      __trap();
    grid.barrier_wait(grid.barrier_arrive());
  }
}

int main() {
#ifdef WITH_LIBCUDACXX
  REPORT(1, 16, updates<16>);
  REPORT(1, 128, updates<128>);
#else
  REPORT(2, dim3(8, 4, 3), tiles<32>);
  REPORT(1, 64, tiles<4>);
  REPORT(3, 256, large_tiles<64>);
  REPORT(1, 512, large_tiles<256>);
  REPORT(1, 128, coalesced<kBranch>);
  REPORT(1, 128, coalesced<kBinary>);
  REPORT(1, 128, coalesced<kLabeled>);
  REPORT(1, 128, coalesced<kTiled>);
  REPORT(dim3(2, 3), dim3(7, 5, 2), any_group);
  REPORT(2, 96, barrier_on_two_lines);
  REPORT(1, 64, copies);
  report("whole_grid", [](Note* notes) {
    void* arguments[] = {&notes};
    succeed(cudaLaunchCooperativeKernel((void*)whole_grid, 2, 64, arguments));
  });
#endif
  return 0;
}

// Only for the emulation: mistakes, each marked by its name, and the names that CUB 3 has dropped.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cub/cub.cuh>

namespace cg = cooperative_groups;

__global__ void mistake(char which) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage room;
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  if (which == 't') cg::tiled_partition(block, 3);                        // tile
  if (which == 'l' && threadIdx.x) cg::reduce(tile, 1, cg::plus<int>());  // lanes
  if (which == 'g') cg::this_grid().sync();                               // grid
  if (which == 'b' && threadIdx.x < 32) Reduce(room).Sum(1);              // block
  __syncthreads();
}

struct Square {
  __host__ __device__ int operator()(int x) const { return x * x; }
};

void legacy() {
  using Counting = cub::CountingInputIterator<int>;
  const cub::TransformInputIterator<int, Square, Counting> squares(Counting(1), Square());
  int *out, results[5] = {};
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, squares, results, 3);
  cudaMalloc(&out, sizeof results + bytes);
  void* storage = out + 5;
  cub::DeviceReduce::Reduce(storage, bytes, squares, out, 3, cub::Sum(), 0, 0, false);
  cub::DeviceReduce::Sum(storage, bytes, cub::ConstantInputIterator<int>(3), out + 1, 5);
  cub::DeviceReduce::Reduce(storage, bytes, squares, out + 2, 3, cub::Max(), 0);
  cub::DeviceReduce::Reduce(storage, bytes, squares + 1, out + 3, 3, cub::Min(), 99);
  cub::DeviceSelect::Unique(storage, bytes, squares, cub::DiscardOutputIterator<>(), out + 4, 7);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  printf("%d %d %d %d %d\n", results[0], results[1], results[2], results[3], results[4]);
}

int main(int, char** words) {
  strcmp(words[1], "legacy") ? mistake<<<1, 64>>>(words[1][0]) : legacy();
  return cudaDeviceSynchronize() != cudaSuccess;
}

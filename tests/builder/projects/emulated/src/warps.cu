// Kernels whose lanes exchange values.
#include "table.cuh"

__device__ float warp_sum(float value) {
#pragma unroll
  for (int step = 16; step; step >>= 1) value += __shfl_xor_sync(kAll, value, step);
  return value;
}

__global__ void softmax(float* x) {
  float& mine = x[32 * (blockIdx.x * blockDim.y + threadIdx.y) + threadIdx.x];
  float most = mine;
  for (int step = 16; step; step /= 2) most = max(most, __shfl_down_sync(kAll, most, step));
  const float weight = __expf(mine - __shfl_sync(kAll, most, 0));
  mine = __fdividef(weight, warp_sum(weight));
}
LIST(softmax);

__global__ void warp_scan(long long* x) {
  long long value = x[thread_number()];
  for (unsigned step = 1; step < 32; step *= 2) {
    const long long left = __shfl_up_sync(kAll, value, step);
    if (threadIdx.x % 32 >= step) value += left;
  }
  x[thread_number()] = value;
}
LIST(warp_scan);

__global__ void segments(int4* out, int by, int width) {
  const int t = threadIdx.x;
  out[t] = {__shfl_sync(kAll, t, t + by, width), __shfl_up_sync(kAll, t, by, width),
            __shfl_down_sync(kAll, t, by, width), __shfl_xor_sync(kAll, t, by, width)};
}
LIST(segments);

__global__ void compact(const int* x, int* out, int* count) {
  const int value = x[thread_number()], lane = threadIdx.x % 32;
  const unsigned keep = __ballot_sync(kAll, value > 0);
  if (value <= 0) return;
  const int leader = __ffs(keep) - 1;
  const int start = __shfl_sync(keep, lane == leader ? atomicAdd(count, __popc(keep)) : 0, leader);
  out[start + __popc(keep & ((1u << lane) - 1))] = value;
}
LIST(compact);

__global__ void aggregated_count(const int* x, int* count) {
  if (x[thread_number()] % 3 == 0) {
    const unsigned active = __activemask();
    if (int(threadIdx.x % 32) == __ffs(active) - 1) atomicAdd(count, __popc(active));
  }
}
LIST(aggregated_count);

__global__ void warp_votes(const int* x, uint4* out) {
  const int v = x[thread_number()];
  out[thread_number()] = make_uint4(__ballot_sync(kAll, v), !!__any_sync(kAll, v),
                                    !!__all_sync(kAll, v), !!__uni_sync(kAll, v));
}
LIST(warp_votes);

__global__ void peers(const int* x, unsigned* out) {
  out[thread_number()] = __match_any_sync(kAll, x[thread_number()]);
}
LIST(peers);

__global__ void warp_extremes(const int* x, int3* out) {
#if __CUDA_ARCH__ >= 800 || defined(CUWHEEL_EMULATED)
  const int v = x[thread_number()];
  out[thread_number()] = {__reduce_add_sync(kAll, v), __reduce_min_sync(kAll, v),
                          __reduce_max_sync(kAll, v)};
#endif
}
LIST(warp_extremes);

// The two halves of a warp do different things, a different number of times.
__global__ void halves(int* x) {
  int v = x[threadIdx.x];
  if (threadIdx.x % 32 < 16) {
    for (int step = 8; step; step /= 2) v += __shfl_xor_sync(0xffff, v, step);
  } else {
    v = __shfl_sync(0xffff0000, v, 31);
  }
  x[threadIdx.x] = __shfl_xor_sync(kAll, v, 16);
}
LIST(halves);

__global__ void syncwarp_sum(int* x) {
  __shared__ volatile int s[64];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (unsigned step = 32; step; step /= 2) {
    if (threadIdx.x < step) s[threadIdx.x] = s[threadIdx.x] + s[threadIdx.x + step];
    __syncwarp();
  }
  x[threadIdx.x] = s[0];
}
LIST(syncwarp_sum);

// Races, and barriers that not all reach.
#pragma once

#include <cooperative_groups.h>

#include "planted.cuh"

template <bool Bug>
__global__ void read_after_write(int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;  // read_after_write: race on shared memory
  if (!Bug) __syncthreads();
  out[threadIdx.x] = s[63 - threadIdx.x];  // read_after_write: race on shared memory
}
CASE(read_after_write, kernel<<<1, 64>>>(zeros(64)));

template <bool Bug>
__global__ void reused_tile(int* out) {
  __shared__ int tile[8][8];
  int sum = 0;
  for (int step = 0; step < 3; ++step) {
    tile[threadIdx.y][threadIdx.x] = step + threadIdx.x;  // reused_tile: race on shared memory
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum += tile[k][threadIdx.x];  // reused_tile: race on shared memory
    if (!Bug) __syncthreads();
  }
  out[threadIdx.y * 8 + threadIdx.x] = sum;
}
CASE(reused_tile, kernel<<<1, dim3(8, 8)>>>(zeros(64)));

template <bool Bug>
__global__ void different_values(int* out) {
  __shared__ int winner;
  winner = Bug ? threadIdx.x : 7;  // different_values: race on shared memory
  __syncthreads();
  out[threadIdx.x] = winner;
}
CASE(different_values, kernel<<<1, 64>>>(zeros(64)));

template <bool Bug>
__global__ void last_reader_writes(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 1;
  __syncthreads();
  out[threadIdx.x] = total;  // last_reader_writes: race on shared memory
  Bug ? __syncwarp() : __syncthreads();
  if (threadIdx.x == 0) total = 2;  // last_reader_writes: race on shared memory
  __syncthreads();
  out[threadIdx.x] += total;
}
CASE(last_reader_writes, kernel<<<1, 96>>>(zeros(96)));

template <bool Bug>
__global__ void warp_in_step(int* out) {
  __shared__ int s[32];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  for (int by = 16; by; by /= 2) {
    if (threadIdx.x < by)
      s[threadIdx.x] += s[threadIdx.x + by];  // warp_in_step: race on shared memory
    if (!Bug) __syncwarp();
  }
  if (threadIdx.x == 0) *out = s[0];
}
CASE(warp_in_step, kernel<<<1, 32>>>(zeros(1)));

template <bool Bug>
__global__ void half_mask(int* out) {
  __shared__ int s[32];
  s[threadIdx.x] = threadIdx.x;  // half_mask: race on shared memory
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = s[threadIdx.x ^ (Bug ? 16 : 8)];  // half_mask: race on shared memory
}
CASE(half_mask, kernel<<<1, 32>>>(zeros(32)));

template <bool Bug>
__global__ void volatile_warps(int* out) {
  __shared__ volatile int s[64];
  s[threadIdx.x] = threadIdx.x;  // volatile_warps: race on shared memory
  Bug ? __syncwarp() : __syncthreads();
  out[threadIdx.x] = s[threadIdx.x ^ 32];  // volatile_warps: race on shared memory
}
CASE(volatile_warps, kernel<<<1, 64>>>(zeros(64)));

template <bool Bug>
__global__ void late_zero(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;  // late_zero: race on shared memory
  if (!Bug) __syncthreads();
  atomicAdd(&count, threadIdx.x);  // late_zero: race on shared memory
  __syncthreads();
  out[threadIdx.x] = count;
}
CASE(late_zero, kernel<<<1, 64>>>(zeros(64)));

template <bool Bug>
__global__ void early_total(int* out) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 4], 1);  // early_total: race on shared memory
  if (!Bug) __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = bins[threadIdx.x];  // early_total: race on shared memory
}
CASE(early_total, kernel<<<1, 64>>>(zeros(4)));

template <bool Bug>
__global__ void overlapping_parts(int* out) {
  extern __shared__ int words[];
  char* bytes = reinterpret_cast<char*>(words + (Bug ? 60 : 64));
  words[threadIdx.x] = 0x01010101;  // overlapping_parts: race on shared memory
  bytes[threadIdx.x] = 2;           // overlapping_parts: race on shared memory
  __syncthreads();
  out[threadIdx.x] = words[threadIdx.x] + bytes[63 - threadIdx.x];
}
CASE(overlapping_parts, kernel<<<1, 64, 320>>>(zeros(64)));

template <bool Bug>
__global__ void copied_rows(int* out, const int* in, int width) {
  __shared__ int rows[64][5];
  memcpy(rows[threadIdx.x], in, width * sizeof(int));  // copied_rows: race on shared memory
  if (!Bug) __syncthreads();
  out[threadIdx.x] = rows[63 - threadIdx.x][4];  // copied_rows: race on shared memory
}
CASE(copied_rows, kernel<<<1, 64>>>(zeros(64), zeros(5), 5));

template <bool Bug>
__global__ void lost_update(int* total) {
  if (threadIdx.x) return;
  if (Bug) *total += 1;  // lost_update: race on global memory
  if (!Bug) atomicAdd(total, 1);
}
CASE(lost_update, kernel<<<8, 32>>>(zeros(1)));

template <bool Bug>
__global__ void in_place(const int* in, int* out) {
  out[rank()] = in[rank() + 1] + 1;  // in_place: race on global memory
}
CASE(in_place, int* x = zeros(257); kernel<<<4, 64>>>(x, Bug ? x : zeros(256)));

template <bool Bug>
__global__ void zero_by_one_block(int* total) {
  if (Bug && rank() == 0) *total = 0;  // zero_by_one_block: race on global memory
  __syncthreads();
  atomicAdd(total, 1);  // zero_by_one_block: race on global memory
}
CASE(zero_by_one_block, kernel<<<8, 32>>>(zeros(1)));

template <bool Bug>
__global__ void last_block(int* parts, unsigned* done, int* out) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x;  // last_block: race on global memory
    if (!Bug) __threadfence();
    is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last) out[threadIdx.x] = parts[threadIdx.x];  // last_block: race on global memory
  if (is_last && threadIdx.x == 0) *done = 0;
}
CASE(last_block, kernel<<<64, 64>>>(unset(64), zeros<unsigned>(1), zeros(64)));

template <bool Bug>
__global__ void spin_lock(int* lock, int* total) {
  if (threadIdx.x % 32) return;
  while (atomicCAS(lock, 0, 1)) continue;
  __threadfence();
  *total += 1;  // spin_lock: race on global memory
  Bug ? __threadfence_block() : __threadfence();
  atomicExch(lock, 0);
}
CASE(spin_lock, kernel<<<16, 64>>>(zeros(1), zeros(1)));

template <bool Bug>
__global__ void fence_too_early(int* data, volatile int* ready) {
  if (blockIdx.x == 0) {
    if (Bug) __threadfence();
    data[0] = 5;  // fence_too_early: race on global memory
    if (!Bug) __threadfence();
    *ready = 1;
  } else {
    while (!*ready) continue;
    __threadfence();
    data[1] = data[0];  // fence_too_early: race on global memory
  }
}
CASE(fence_too_early, kernel<<<2, 1>>>(zeros(2), zeros(1)));

template <bool Bug>
__global__ void grid_phases(int* x) {
  x[rank()] = rank();  // grid_phases: race on global memory
  Bug ? __syncthreads() : cooperative_groups::this_grid().sync();
  x[128 + rank()] = x[127 - rank()];  // grid_phases: race on global memory
}
CASE(grid_phases, int* x = zeros(256); void* arguments[] = {&x};
     cudaLaunchCooperativeKernel((void*)kernel, 4, 32, arguments));

__device__ int ticket;
template <bool Bug>
__global__ void variable_counter(int* out) {
  out[rank()] = Bug ? ticket++ : atomicAdd(&ticket, 1);  // variable_counter: race on global memory
}
CASE(variable_counter, kernel<<<2, 32>>>(zeros(64)));

template <bool Bug>
__global__ void lane_outside_mask(int* out) {
  if (threadIdx.x <= 16) __syncwarp(Bug ? 0xffff : 0x1ffff);  // lane_outside_mask: the mask
  out[threadIdx.x] = 1;
}
CASE(lane_outside_mask, kernel<<<1, 32>>>(zeros(32)));

template <bool Bug>
__global__ void split_barrier(int* out) {
  if (Bug && threadIdx.x < 16) {
    out[threadIdx.x] = __syncthreads_count(1);  // split_barrier: not every thread
  } else {
    __syncthreads();  // split_barrier: not every thread
  }
}
CASE(split_barrier, kernel<<<1, 64>>>(zeros(64)));

// Asynchronous copies, and the barriers and pipelines that wait for them.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "digests.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

constexpr unsigned kThreads = 96, kTurns = 7;
__device__ __align__(16) unsigned source[kTurns][kThreads];

__device__ void primitives(Results& out) {
  __shared__ uint4 tile[kThreads];
  const unsigned own = threadIdx.x;
  __pipeline_memcpy_async(&tile[own], &source[0][0] + 4 * own, 16, own % 3 * 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out.add("primitives", mixed(mixed(tile[own].x, tile[own].z), tile[own].w));

  __shared__ __mbarrier_t barrier;
  if (!own) __mbarrier_init(&barrier, kThreads);
  __syncthreads();
  __pipeline_memcpy_async(&tile[own], &source[1][own], 4);
  __pipeline_arrive_on(&barrier);
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) {
  }
  out.add("__mbarrier", tile[kThreads - 1 - own].x);
}

struct Count {
  unsigned* phases;
  __device__ void operator()() const noexcept { ++*phases; }
};

__device__ void barriers(Results& out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ unsigned tile[kThreads], phases;
  using Counting = cuda::barrier<cuda::thread_scope_block, Count>;
  __shared__ Counting counting;
  const unsigned own = threadIdx.x;
  if (!own) init(&barrier, kThreads), phases = 0, init(&counting, kThreads, Count{&phases});
  __syncthreads();
  uint64_t digest = 0;
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    if (turn % 2) {
      cuda::memcpy_async(cg::this_thread_block(), tile, source[turn], sizeof tile, barrier);
    } else {
      cuda::memcpy_async(&tile[own], &source[turn][own], cuda::aligned_size_t<4>(4), barrier);
    }
    auto token = barrier.arrive();
    barrier.wait(std::move(token));
    digest = mixed(digest, tile[(own + 41) % kThreads]);
    barrier.arrive_and_wait();
  }
  out.add("barrier", digest);
  barrier.arrive_and_wait();
  (void)barrier.arrive();
  barrier.wait_parity(true);
  digest = 0;
  for (unsigned turn = 0; turn < own / 32 + 1; ++turn) {
    counting.arrive_and_wait();
    digest = mixed(digest, phases);
  }
  counting.arrive_and_drop();
  out.add("completion and drop", digest);
}

__device__ void own_pipeline(Results& out) {
  __shared__ unsigned tiles[kTurns][kThreads];
  auto pipeline = cuda::make_pipeline();
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&tiles[turn][threadIdx.x], &source[turn][threadIdx.x], 4, pipeline);
    pipeline.producer_commit();
  }
  cuda::pipeline_consumer_wait_prior<1>(pipeline);
  const unsigned first = tiles[kTurns - 2][threadIdx.x];
  pipeline.consumer_wait();
  out.add("a thread's pipeline", mixed(first, tiles[kTurns - 1][threadIdx.x]));
  pipeline.consumer_release();
}

enum Partition { kAll, kByRole, kByCount };

template <Partition Kind>
__device__ void shared_pipeline(Results& out, const char* name) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ unsigned tiles[2][kThreads];
  const auto block = cg::this_thread_block();
  const unsigned own = threadIdx.x, producers = Kind == kAll ? kThreads : 32;
  const auto role = own < producers ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipeline = Kind == kAll      ? cuda::make_pipeline(block, &state)
                  : Kind == kByRole ? cuda::make_pipeline(block, &state, role)
                                    : cuda::make_pipeline(block, &state, size_t(producers));
  uint64_t digest = 0;
  for (unsigned turn = 0, fetched = 0; turn < kTurns; ++turn) {
    for (; own < producers && fetched < kTurns && fetched < turn + 2; ++fetched) {
      pipeline.producer_acquire();
      if (Kind == kAll)
        cuda::memcpy_async(block, tiles[fetched % 2], source[fetched], sizeof source[0], pipeline);
      for (unsigned i = own; Kind != kAll && i < kThreads; i += producers) {
        cuda::memcpy_async(&tiles[fetched % 2][i], &source[fetched][i], 4, pipeline);
      }
      pipeline.producer_commit();
    }
    if (Kind != kAll && own < producers) continue;
    pipeline.consumer_wait();
    digest = mixed(digest, tiles[turn % 2][(own + 41) % kThreads]);
    pipeline.consumer_release();
  }
  out.add(name, digest);
}

__global__ void all(Results out) {
  for (unsigned turn = 0; turn < kTurns; ++turn)
    source[turn][threadIdx.x] = turn * 1000 + threadIdx.x;
  __syncthreads();
  primitives(out);
  barriers(out);
  own_pipeline(out);
  shared_pipeline<kAll>(out, "a block's pipeline");
  shared_pipeline<kByRole>(out, "producers by role");
  shared_pipeline<kByCount>(out, "producers by count");
}

int main(int count, char**) { return report(all, 1, kThreads, 0, count > 1); }

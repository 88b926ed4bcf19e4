// Instructions of sm_90a that CUDA C++ has no function for. Shared memory is named by its address.
#pragma once

#include "cuda/runtime/launch.cuh"
#include "cuda/search/filter/tensor_map.h"

namespace ck::cuda {

__device__ inline void init_barrier(unsigned barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

// Lets the copy engine and the other blocks of the cluster see the barriers.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Until the phase of that parity is over. The phase before the first counts as over.
__device__ inline void await_phase(unsigned barrier, unsigned parity) {
  unsigned is_over;
  do {
    asm volatile(
        "{ .reg .pred over; mbarrier.try_wait.parity.shared::cta.b64 over, [%1], %2;"
        "selp.u32 %0, 1, 0, over; }"
        : "=r"(is_over)
        : "r"(barrier), "r"(parity)
        : "memory");
  } while (!is_over);
}

__device__ inline void arrive_expecting(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ inline void arrive(unsigned barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// At the same barrier in that block of the cluster.
__device__ inline void arrive_in(unsigned block, unsigned barrier) {
  asm volatile(
      "{ .reg .b32 far; mapa.shared::cluster.u32 far, %0, %1;"
      "mbarrier.arrive.shared::cluster.b64 _, [far]; }" ::"r"(barrier),
      "r"(block)
      : "memory");
}

// The copy engine fetches a box, with zeros for what lies outside the matrix, and counts its bytes
// at the barrier.
__device__ inline void fetch_box(unsigned to, const TensorMap& map, unsigned column, unsigned row,
                                 unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier)
      : "memory");
}

// The same, for what is read once. The cache drops it before anything else. Do not give the others
// a policy: even evict_normal slows the kernel by a fifth.
__device__ inline void fetch_box_once(unsigned to, const TensorMap& map, unsigned column,
                                      unsigned row, unsigned barrier) {
  asm volatile(
      "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy;"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".L2::cache_hint [%0], [%1, {%2, %3}], [%4], policy; }" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier)
      : "memory");
}

// The same, for both blocks of a cluster.
__device__ inline void fetch_box_for_pair(unsigned to, const TensorMap& map, unsigned column,
                                          unsigned row, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier), "h"(static_cast<unsigned short>(3))
      : "memory");
}

// Describes lines of 128 bytes as a TensorMap lays them out: swizzled, in groups of eight.
__device__ inline Word tile_at(unsigned address) {
  constexpr Word kSwizzled = Word{1} << 62, kGroupStride = Word{1024 / 16} << 32, kUnused = 1 << 16;
  return kSwizzled | kGroupStride | kUnused | (address & 0x3ffff) / 16;
}

#define CK_SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define CK_SUMS_16(i) CK_SUMS_4(i), CK_SUMS_4(i + 4), CK_SUMS_4(i + 8), CK_SUMS_4(i + 12)
#define CK_SUMS_32(i) CK_SUMS_16(i), CK_SUMS_16(i + 16)

// Four warps begin to multiply 64 lines of `a` by 256 lines of `b`, each of 16 float16s. In lane
// 4g + t of warp w, sums[4j + 2h + i] is the product of lines 16w + 8h + g and 8j + 2t + i.
__device__ inline void multiply_add_tiles(float (&sums)[128], Word a, Word b, bool add) {
  asm volatile(
      "{ .reg .pred add; setp.ne.b32 add, %130, 0;"
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, "
      "%14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, "
      "%28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, "
      "%42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, "
      "%56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
      "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, "
      "%84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, "
      "%98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, "
      "%126, %127"
      "}, %128, %129, add, 1, 1, 0, 0; }"
      : CK_SUMS_32(0), CK_SUMS_32(32), CK_SUMS_32(64), CK_SUMS_32(96)
      : "l"(a), "l"(b), "r"(int{add}));
}

#undef CK_SUMS_4
#undef CK_SUMS_16
#undef CK_SUMS_32

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void end_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Until all but the last kLeft batches between those two are done.
template <int kLeft>
__device__ void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kLeft) : "memory");
}

// Keeps the compiler from reading the sums before the wait.
template <size_t kCount>
__device__ void take_sums(float (&sums)[kCount]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

}  // namespace ck::cuda

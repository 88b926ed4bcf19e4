#include <cstring>

#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

constexpr int kTo = Conversion::kTo, kFrom = Conversion::kFrom;
constexpr unsigned kThreads = 256;
constexpr unsigned kPerThread = 4;
constexpr Index kBlockItems = kThreads * kPerThread;

__device__ Index item_of_thread(Index first_block, unsigned i) {
  return (first_block + blockIdx.x) * kBlockItems + i * kThreads + threadIdx.x;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    fill_kernel(T* out, Index count, T value, Index first_block) {
#pragma unroll
  for (unsigned i = 0; i < kPerThread; ++i) {
    const Index item = item_of_thread(first_block, i);
    if (item < count) out[item] = value;
  }
}

// Both types are chosen at run time, which keeps all their pairs to three kernels. `Held` is the
// wide type of the source.
template <class Held>
__global__ void __launch_bounds__(kThreads)
    convert_kernel(const Conversion work, Index count, Index first_block) {
  const int rank = work.layout.rank;
  bool exists[kPerThread];
  Index offsets[kPerThread];
  const auto locate = [&](int operand) {
#pragma unroll
    for (unsigned i = 0; i < kPerThread; ++i) {
      const Index item = item_of_thread(first_block, i);
      exists[i] = item < count;
      offsets[i] = exists[i] ? work.layout.offset(operand, rank, item) : 0;
    }
  };

  Held values[kPerThread] = {};
  locate(kFrom);
  with_type(work.from_type, [&](auto type) {
    using From = decltype(type);
    if constexpr (kIsFloat<From> ? std::is_same_v<Wide<From>, Held> : !kIsFloat<Held>) {
#pragma unroll
      for (unsigned i = 0; i < kPerThread; ++i) {
        values[i] = cast<Held>(static_cast<const From*>(work.from)[offsets[i]]);
      }
    }
  });
  locate(kTo);
  with_type(work.to_type, [&](auto type) {
    using To = decltype(type);
#pragma unroll
    for (unsigned i = 0; i < kPerThread; ++i) {
      if (exists[i]) static_cast<To*>(work.to)[offsets[i]] = cast<To>(values[i]);
    }
  });
}

constexpr unsigned kTile = 64;
constexpr unsigned kLinesAtOnce = kThreads / kTile;

// A block turns one tile over in shared memory, so that reads and writes are both coalesced.
template <class T>
__global__ void __launch_bounds__(kThreads)
    transpose_kernel(const Conversion work, Index first_block) {
  __shared__ T tile[kTile][kTile + 1];  // The padding spreads a column over the banks.
  const int outer = work.layout.rank - 2;
  const Index rows = work.layout.shape[outer], cols = work.layout.shape[outer + 1];
  const Index down = pieces(rows, kTile), across = pieces(cols, kTile);
  const Index block = first_block + blockIdx.x, matrix = block / across / down;
  const Index row = block / across % down * kTile, col = block % across * kTile;
  const unsigned lane = threadIdx.x % kTile, first_line = threadIdx.x / kTile;

  const Index from_stride = work.layout.strides[kFrom][outer + 1];
  const T* const from = static_cast<const T*>(work.from) +
                        work.layout.offset(kFrom, outer, matrix) +
                        (col + first_line) * from_stride + row + lane;
  T held[kTile / kLinesAtOnce] = {};
#pragma unroll
  for (unsigned i = 0; i < kTile; i += kLinesAtOnce) {
    if (row + lane < rows && col + first_line + i < cols) {
      held[i / kLinesAtOnce] = from[i * from_stride];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < kTile; i += kLinesAtOnce) {
    tile[first_line + i][lane] = held[i / kLinesAtOnce];
  }
  __syncthreads();

  const Index to_stride = work.layout.strides[kTo][outer];
  T* const to = static_cast<T*>(work.to) + work.layout.offset(kTo, outer, matrix) +
                (row + first_line) * to_stride + col + lane;
#pragma unroll
  for (unsigned i = 0; i < kTile; i += kLinesAtOnce) {
    if (col + lane < cols && row + first_line + i < rows) {
      to[i * to_stride] = tile[lane][first_line + i];
    }
  }
}

template <class T>
void launch_transpose(const Conversion& work, cudaStream_t stream) {
  const int outer = work.layout.rank - 2;
  const Index tiles = work.layout.count(outer) * pieces(work.layout.shape[outer], kTile) *
                      pieces(work.layout.shape[outer + 1], kTile);
  launch_in_runs(tiles, kTile * kTile, "launch a transpose", [&](Index first, unsigned blocks) {
    transpose_kernel<T><<<blocks, kThreads, 0, stream>>>(work, first);
  });
}

template <class Held>
void launch_convert(const Conversion& work, cudaStream_t stream) {
  const Index count = work.layout.count(work.layout.rank);
  launch_in_runs(pieces(count, kBlockItems), kBlockItems, "launch a copy",
                 [&](Index first, unsigned blocks) {
                   convert_kernel<Held><<<blocks, kThreads, 0, stream>>>(work, count, first);
                 });
}

template <class T>
void launch_fill(T* out, Index count, T value, cudaStream_t stream) {
  launch_in_runs(pieces(count, kBlockItems), kBlockItems, "launch a fill",
                 [&](Index first, unsigned blocks) {
                   fill_kernel<<<blocks, kThreads, 0, stream>>>(out, count, value, first);
                 });
}

}  // namespace

void CudaGpu::convert(const Conversion& work) {
  const Scope scope(ordinal);
  if (work.transposes) {
    with_type_of_size(work.to_type,
                      [&](auto type) { launch_transpose<decltype(type)>(work, stream()); });
    return;
  }
  Conversion items = work;
  if (work.from_type == DType::float16 && work.to_type == DType::float16) {
    items.from_type = items.to_type = DType::uint16;  // A NaN would lose its bits in a float.
  }
  with_wide_type(items.from_type,
                 [&](auto type) { launch_convert<decltype(type)>(items, stream()); });
}

void CudaGpu::fill(void* out, Index count, DType dtype, const void* value) {
  const Scope scope(ordinal);
  with_type_of_size(dtype, [&](auto item) {
    std::memcpy(&item, value, sizeof item);
    launch_fill(static_cast<decltype(item)*>(out), count, item, stream());
  });
}

}  // namespace ck::cuda

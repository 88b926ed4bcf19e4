// Rows on their way into a store, and rows and keys on their way out.
#include "core/array/pooled.h"
#include "core/search/staging.h"
#include "cuda/runtime/launch.cuh"
#include "cuda/search/row_store.cuh"

namespace ck::cuda {
namespace {

// A warp takes a row. In double, no float32 square overflows or vanishes.
__global__ void stage_kernel(Items items, Rows rows, Staging how, void* out, Fault* first_fault) {
  if (items.mine() >= items.end) return;
  const size_t index = items.mine() / kWarp;
  const unsigned lane = threadIdx.x % kWarp;
  const float* const row = rows.data + index * rows.stride;
  double squares = 0;
  float largest = 0;
  for (size_t i = lane; i < rows.cols; i += kWarp) {
    squares += static_cast<double>(row[i]) * row[i];
    largest = fmaxf(largest, fabsf(row[i]));
  }
  for (unsigned gap = kWarp / 2; gap > 0; gap /= 2) {
    squares += __shfl_xor_sync(kAllLanes, squares, gap);
    largest = fmaxf(largest, __shfl_xor_sync(kAllLanes, largest, gap));
  }
  const double length = sqrt(squares), scale = scale_of(how, length);
  const Fault fault = fault_of(how, index, length, largest);
  if (lane == 0 && fault != kNoFault) atomicMin(first_fault, fault);
  for (size_t i = lane; i < how.width; i += kWarp) {
    const float value = i < rows.cols ? static_cast<float>(row[i] * scale) : 0;
    if (how.dtype == DType::float16) {
      static_cast<Half*>(out)[index * how.width + i] = narrow(value);
    } else {
      static_cast<float*>(out)[index * how.width + i] = value;
    }
  }
}

__global__ void decode_kernel(Items items, Score kind, float* scores, std::int64_t* ids) {
  if (items.mine() < items.end) decode_key(kind, scores[items.mine()], ids[items.mine()]);
}

// A thread takes a word.
__global__ void gather_kernel(Items items, const unsigned* rows, size_t words, const Row* which,
                              unsigned* out) {
  if (items.mine() >= items.end) return;
  const size_t at = items.mine();
  out[at] = rows[which[at / words] * words + at % words];
}

}  // namespace

void launch_gather(CudaGpu& gpu, const unsigned* rows, size_t words, const Row* which, size_t count,
                   unsigned* out) {
  launch_items(gpu, "gather rows", count * words, 1, gather_kernel, rows, words, which, out);
}

Fault CudaGpu::stage(Rows rows, Staging how, void* out) {
  const Scope scope(ordinal);
  const Pooled<Fault> fault(*this, 1);
  fault.fill_words(~0u);
  launch_items(*this, "check rows", rows.rows * kWarp, pieces(how.width, kWarp), stage_kernel, rows,
               how, out, fault.data());
  return fault.fetch(0);
}

void CudaGpu::decode_keys(Score kind, size_t count, float* scores, std::int64_t* ids) {
  const Scope scope(ordinal);
  launch_items(*this, "write results", count, 1, decode_kernel, kind, scores, ids);
}

}  // namespace ck::cuda

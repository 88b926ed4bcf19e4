// Rows on their way into a store, and keys on their way out.
#include "backend.h"
#include "core/staging.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256, kWarp = 32;

// A warp takes a row. In double, no float32 square overflows or vanishes.
__global__ void __launch_bounds__(kThreads)
    stage_kernel(Rows rows, Staging how, void* out, Fault* first_fault) {
  const size_t index = size_t{blockIdx.x} * (kThreads / kWarp) + threadIdx.x / kWarp;
  if (index >= rows.rows) return;
  const unsigned lane = threadIdx.x % kWarp;
  const float* const row = rows.data + index * rows.stride;
  double squares = 0;
  float largest = 0;
  for (size_t i = lane; i < rows.cols; i += kWarp) {
    squares += static_cast<double>(row[i]) * row[i];
    largest = fmaxf(largest, fabsf(row[i]));
  }
  for (unsigned gap = kWarp / 2; gap > 0; gap /= 2) {
    squares += __shfl_xor_sync(~0u, squares, gap);
    largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, gap));
  }
  const double length = sqrt(squares), scale = how.normalise && length > 0 ? 1 / length : 1;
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

__global__ void __launch_bounds__(kThreads)
    decode_kernel(Score kind, Index count, float* scores, std::int64_t* ids, Index first_block) {
  const Index i = (first_block + blockIdx.x) * kThreads + threadIdx.x;
  if (i < count) decode_key(kind, scores[i], ids[i]);
}

}  // namespace

Fault stage(int ordinal, Rows rows, Staging how, void* out) {
  auto& device = static_cast<CudaGpu&>(gpu(ordinal));
  const Scope scope(ordinal);
  const cudaStream_t stream = device.stream();
  const StoragePtr room = device.allocate(sizeof(Fault), Memory::device);
  check(cudaMemsetAsync(room->data, 0xff, sizeof(Fault), stream), "clear memory");
  const auto blocks = static_cast<unsigned>(ceil_div(rows.rows, kThreads / kWarp));
  stage_kernel<<<blocks, kThreads, 0, stream>>>(rows, how, out,
                                                reinterpret_cast<Fault*>(room->data));
  check(cudaGetLastError(), "launch the kernel that checks rows");
  Fault fault = kNoFault;
  check(cudaMemcpyAsync(&fault, room->data, sizeof fault, cudaMemcpyDeviceToHost, stream),
        "copy data");
  check(cudaStreamSynchronize(stream), "finish its work");
  return fault;
}

void decode_keys(int ordinal, Score kind, size_t count, float* scores, std::int64_t* ids) {
  const Scope scope(ordinal);
  const cudaStream_t stream = static_cast<CudaGpu&>(gpu(ordinal)).stream();
  launch_in_runs(pieces(count, kThreads), kThreads, "launch the kernel that writes results",
                 [&](Index first, unsigned blocks) {
                   decode_kernel<<<blocks, kThreads, 0, stream>>>(kind, count, scores, ids, first);
                 });
}

}  // namespace ck::cuda

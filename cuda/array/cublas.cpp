#include "cuda/array/cublas.h"

#include <map>

#include "cuda/runtime/system.h"

namespace ck::cuda {
namespace {

using Handle = void*;
using Status = int;
constexpr Status kAllocationFailed = 3;
constexpr int kAsItIs = 0, kTransposed = 1;
constexpr int kFloat32 = 0, kFloat64 = 1, kFloat16 = 2;
constexpr int kComputeFloat32 = 68, kComputeFloat64 = 70;
constexpr int kAnyAlgorithm = -1;
constexpr int kNoReducedPrecisionSums = 16;

struct Cublas {
  void* library;
  Status (*create)(Handle*) = function_in<Status(Handle*)>(library, "cublasCreate_v2");
  Status (*set_stream)(Handle, cudaStream_t) =
      function_in<Status(Handle, cudaStream_t)>(library, "cublasSetStream_v2");
  Status (*set_math_mode)(Handle, int) = function_in<Status(Handle, int)>(library,
                                                                          "cublasSetMathMode");
  using Gemm = Status(Handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                      const void* a, int a_type, int lda, long long a_stride, const void* b,
                      int b_type, int ldb, long long b_stride, const void* beta, void* c,
                      int c_type, int ldc, long long c_stride, int batch, int compute_type,
                      int algorithm);
  Gemm* gemm = function_in<Gemm>(library, "cublasGemmStridedBatchedEx");

  std::mutex mutex{};  // A handle holds its stream, so calls take turns.
  std::map<int, Handle> handles{};
};

// Never destroyed: handles last until exit.
std::atomic<Cublas*> loaded{nullptr}, in_use{nullptr};

void check_cublas(Status status, const char* action) {
  if (status == 0) return;
  const std::string what =
      std::string("cuBLAS failed to ") + action + " (status " + std::to_string(status) + "). ";
  if (status == kAllocationFailed) throw OutOfMemoryError(what + "Free GPU memory.");
  check(cudaGetLastError(), "run cuBLAS");
  throw KernelError(what + "Set CUKERNELS_CUBLAS=off to multiply without it.");
}

}  // namespace

void use_cublas(std::uintptr_t library) {
  void* const handle = reinterpret_cast<void*>(library);
  if (handle && (!loaded || loaded.load()->library != handle)) loaded = new Cublas{handle};
  Cublas* const cublas = handle ? loaded.load() : nullptr;
  const bool whole =
      cublas && cublas->create && cublas->set_stream && cublas->set_math_mode && cublas->gemm;
  in_use = whole ? cublas : nullptr;
}

bool CudaGpu::has_cublas() { return in_use != nullptr; }

void cublas_multiply(CudaGpu& gpu, const ProductPart& part) {
  Cublas& cublas = *loaded;
  std::lock_guard lock(cublas.mutex);
  Handle& handle = cublas.handles[gpu.ordinal];
  if (!handle) {
    Handle created = nullptr;
    check_cublas(cublas.create(&created), "start");
    check_cublas(cublas.set_math_mode(created, kNoReducedPrecisionSums), "start");
    handle = created;
  }
  check_cublas(cublas.set_stream(handle, gpu.stream()), "take a stream");

  const bool wide = part.dtype == DType::float64;
  const int type = wide ? kFloat64 : part.dtype == DType::float32 ? kFloat32 : kFloat16;
  const double wide_factors[] = {1, 0};
  const float factors[] = {1, 0};
  const auto factor = [&](int i) {
    return wide ? &wide_factors[i] : static_cast<const void*>(&factors[i]);
  };
  const auto op = [](const Matrices& x) { return x.col_stride == 1 ? kAsItIs : kTransposed; };
  const auto leading = [](const Matrices& x) {
    return static_cast<int>(x.col_stride == 1 ? x.row_stride : x.col_stride);
  };
  // cuBLAS is column-major, and sees each of our matrices transposed: it computes b' a' = (a b)'.
  const Matrices &a = part.a, &b = part.b;
  check_cublas(cublas.gemm(handle, op(b), op(a), static_cast<int>(part.n), static_cast<int>(part.m),
                           static_cast<int>(part.k), factor(0), b.data, type, leading(b),
                           b.batch_stride, a.data, type, leading(a), a.batch_stride, factor(1),
                           part.out, type, static_cast<int>(part.out_row_stride),
                           part.out_batch_stride, static_cast<int>(part.batch),
                           wide ? kComputeFloat64 : kComputeFloat32, kAnyAlgorithm),
               "multiply");
}

}  // namespace ck::cuda

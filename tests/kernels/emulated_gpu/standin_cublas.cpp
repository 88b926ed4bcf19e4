// cuBLAS's strided, batched product as its manual defines it: column-major, with its checks.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/runtime/dtype.h"

extern "C" {

// Like the real one, it can be slow, and builds state that an exit handler tears down.
int cublasCreate_v2(void** handle) {
  if (std::getenv("PRETEND_SLOW")) {
    std::atexit([] { std::puts("torn down"); });
    close(std::atoi(std::getenv("PRETEND_SLOW")));  // A pipe that the test waits on.
    sleep(1);
    std::puts("started");
  }
  return *handle = handle, 0;
}

int cublasSetStream_v2(void*, void*) { return 0; }
int cublasSetMathMode(void*, int) { return 0; }

int cublasGemmStridedBatchedEx(void*, int a_op, int b_op, int m, int n, int k, const void* alpha,
                               const void* a, int type, int lda, long long a_stride, const void* b,
                               int b_type, int ldb, long long b_stride, const void* beta, void* c,
                               int c_type, int ldc, long long c_stride, int batch, int compute,
                               int) {
  constexpr int kInvalidValue = 7;
  if (lda < std::max(1, a_op ? k : m) || ldb < std::max(1, b_op ? n : k) || ldc < std::max(1, m) ||
      b_type != type || c_type != type || compute != (type == 1 ? 70 : 68)) {
    return kInvalidValue;
  }
  if (std::getenv("PRETEND_TRACE")) std::printf("gemm %d %d %d\n", m, n, k), std::fflush(stdout);
  const ck::DType types[] = {ck::DType::float32, ck::DType::float64, ck::DType::float16};
  ck::with_float_type(types[type], [&](auto item) {
    using T = decltype(item);
    const double scale = *static_cast<const ck::Wide<T>*>(alpha);
    const double keep = *static_cast<const ck::Wide<T>*>(beta);
    const auto at = [](const void* data, long long offset) {
      return ck::cast<double>(static_cast<const T*>(data)[offset]);
    };
    for (long long z = 0; z < batch; ++z) {
      for (long long i = 0; i < m; ++i) {
        for (long long j = 0; j < n; ++j) {
          double sum = 0;
          for (long long l = 0; l < k; ++l) {
            sum += at(a, z * a_stride + (a_op ? l + i * lda : i + l * lda)) *
                   at(b, z * b_stride + (b_op ? j + l * ldb : l + j * ldb));
          }
          const long long place = z * c_stride + i + j * ldc;
          static_cast<T*>(c)[place] = ck::cast<T>(scale * sum + (keep ? keep * at(c, place) : 0));
        }
      }
    }
  });
  return 0;
}
}

// Sharing a routine's work among the cores.
#pragma once

#include "../../cuda_runtime.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

#ifdef CUWHEEL_CHECK
constexpr double kWorthSharing = HUGE_VAL;  // The checker would take the work for a user's kernel.
#else
constexpr double kWorthSharing = 1e6;
#endif

// Calls `job(0)` to `job(count - 1)`, each of which takes about `cost` multiplications.
template <class Job>
void in_parallel(size_t count, double cost, const Job& job) {
  if (count == 1 || double(count) * cost < kWorthSharing) {
    for (size_t i = 0; i < count; ++i) job(i);
    return;
  }
  const auto run = [](const void* erased, Block& block) {
    (*static_cast<const Job*>(erased))(size_t(block.index.y) << 30 | block.index.x);
  };
  // The blocks end at `count`, even within a row.
  Grid grid{dim3(1 << 30, 65535), dim3(1), 0, &job, run, count, 1, sticky};
  Pool::run(grid);
}

// Zeros.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) : data_(new T[count]()) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { delete[] data_; }
  T* get() const { return data_; }

 private:
  T* data_;
};

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE

// How much of a device's memory is in use, and how much may be.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "core/runtime/device.h"
#include "core/runtime/errors.h"
#include "core/runtime/matrix.h"

namespace ck {

constexpr size_t kNoLimit = SIZE_MAX;

inline std::string size_text(size_t bytes) {
  constexpr size_t kMiB = size_t{1} << 20;
  return bytes < kMiB ? std::to_string(bytes) + " bytes"
                      : std::to_string(ceil_div(bytes, kMiB)) + " MiB";
}

struct Budget {
  const Device device;
  std::atomic<size_t> used{0}, peak{0}, limit{kNoLimit};
};

// Counts bytes as used for as long as it lives.
class Charge {
 public:
  Charge() = default;

  Charge(Budget& budget, size_t bytes) : budget_(&budget), bytes_(bytes) {
    const size_t limit = budget.limit;
    size_t used = budget.used;
    do {
      if (bytes > 0 && (bytes > limit || used > limit - bytes)) {
        throw OutOfMemoryError("cannot allocate " + size_text(bytes) + " on " +
                               device_name(budget.device) + ": its pool has " + size_text(used) +
                               " in use, and a limit of " + size_text(limit) +
                               ". Delete arrays, or raise pool.limit.");
      }
    } while (!budget.used.compare_exchange_weak(used, used + bytes));
  }

  Charge(Charge&& other) noexcept { *this = std::move(other); }

  Charge& operator=(Charge&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  ~Charge() {
    if (budget_) budget_->used -= bytes_;
  }

  // Called once the memory has been had, so that a refused request is no peak.
  void confirm() const {
    const size_t used = budget_->used;
    for (size_t peak = budget_->peak; peak < used;) budget_->peak.compare_exchange_weak(peak, used);
  }

 private:
  Budget* budget_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace ck

#include "core/search/staging.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/array/copy.h"
#include "core/runtime/gpu.h"
#include "core/runtime/interrupt.h"

namespace ck {
namespace {

constexpr size_t kBatchFloats = size_t{4} << 20, kManyFloats = size_t{128} << 10;

constexpr const char* kFlawTexts[kFlaws] = {
    " holds NaN, infinity or a value too large for float32. Remove or replace it.",
    (" holds a value too large for float16, whose largest is 65504. Scale the data down, or pass "
     "dtype=\"float32\"."),
    " has a norm above 1e18, so its scores could overflow float32. Scale the data down.",
};

Array room_for(Backend& backend, Backend& target, Index rows, Staging how) {
  const Dims shape{rows, static_cast<Index>(how.width)};
  if (!backend.device && target.device) {
    const size_t bytes = shape.product() * item_size(how.dtype);
    if (const Owner pinned = static_cast<Gpu&>(target).lend_pinned(bytes)) {
      return borrow(backend, pinned.get(), how.dtype, shape, {shape[1], 1}, false, pinned);
    }
  }
  return empty(backend, shape, how.dtype);
}

}  // namespace

size_t batch_rows(size_t width) { return ceil_div(kBatchFloats, width); }

void for_each_batch(const Array& rows, Backend& target, Staging how, const char* name,
                    const std::function<void(size_t, const Array&)>& use) {
  Backend& backend = rows.backend().device ? target : rows.backend();
  const Index step = std::min<Index>(batch_rows(how.width), rows.shape[0]);
  const Array room = room_for(backend, target, step, how);
  how.bypass_cache = target.device && step * how.width >= kManyFloats;
  for (Index first = 0; first < rows.shape[0]; first += step) {
    if (first > 0) check_interrupt();
    Array batch = slice(rows, 0, first, step);
    if (batch.dtype != DType::float32 || !batch.contiguous() || &batch.backend() != &backend) {
      batch = copy(batch, backend, DType::float32);
    }
    batch.storage->use(Access::read);
    const Rows given = matrix_of<const float>(batch);
    const Fault fault = backend.stage(given, how, room.data);
    if (fault != kNoFault) {
      throw std::invalid_argument("row " + std::to_string(first + fault / kFlaws) + " of " + name +
                                  kFlawTexts[fault % kFlaws]);
    }
    use(first, slice(room, 0, 0, batch.shape[0]));
  }
}

}  // namespace ck

// Turns a caller's rows into the form that backends take, a bounded batch at a time.
#pragma once

#include <functional>

#include "core/vector_store.h"

namespace ck {

enum class Metric { cosine, dot, l2 };

constexpr Score score_kind(Metric metric) {
  return metric == Metric::l2 ? Score::squared_l2 : Score::dot;
}

constexpr size_t padded_width(size_t dim) { return ceil_div(dim, kRowAlignment) * kRowAlignment; }

// The most rows that one batch holds.
size_t batch_rows(size_t dim);

// Calls use(first_row, batch) for each batch: checked, padded and, for cosine, scaled to length 1.
// A row that could give a score that is not finite is refused as a row of `name`.
void for_each_batch(Rows rows, Metric metric, const char* name,
                    const std::function<void(size_t, Rows)>& use);

}  // namespace ck

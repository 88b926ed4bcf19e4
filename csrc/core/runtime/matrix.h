#pragma once

#include <algorithm>
#include <cstddef>

namespace ck {

using std::size_t;

constexpr size_t ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }

// A borrowed row-major matrix whose rows start `stride` elements apart.
template <class T>
struct Matrix {
  T* data;
  size_t rows;
  size_t cols;
  size_t stride = cols;

  T* row(size_t index) const { return data + index * stride; }

  // Both kinds of slice stop at the matrix's edge.
  Matrix row_slice(size_t first, size_t count) const {
    return {row(first), std::min(count, rows - first), cols, stride};
  }
  Matrix col_slice(size_t first, size_t count) const {
    return {data + first, rows, std::min(count, cols - first), stride};
  }
};

using Rows = Matrix<const float>;

}  // namespace ck

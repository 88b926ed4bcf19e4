// The product of matrices behind gemm and its kin.
//
// A core takes a tile of the result. It copies slices of the factors into panels, which undoes
// their types, transposes and symmetry, and multiplies the panels in registers. Multiplies and adds
// are not fused, and the order of the sums is fixed, so every CPU gives the same result.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_fp16.h"
#include "handle.h"
#include "parallel.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas {

template <class T>
T widen(T x) {
  return x;
}
inline float widen(__half x) { return __half2float(x); }
inline float widen(__nv_bfloat16 x) { return __bfloat162float(x); }

template <class T, class Sum>
void narrow(T& to, Sum x) {
  to = T(x);
}
inline void narrow(__half& to, float x) { to = __float2half(x); }
inline void narrow(__nv_bfloat16& to, float x) { to = __float2bfloat16(x); }

// The matrices of a batch, at a stride or behind an array of pointers.
struct Matrices {
  const void* data;
  cudaDataType type;
  int leading;
  long long stride = 0;
  bool listed = false;

  template <class T>
  T* at(size_t index) const {
    if (listed) return static_cast<T* const*>(data)[index];
    return static_cast<T*>(const_cast<void*>(data)) + ptrdiff_t(index) * stride;
  }

  // Only the types that are summed as `Sum`.
  template <class Sum, class Visit>
  void visit(size_t index, Visit with) const {
    if constexpr (std::is_same_v<Sum, float>) {
      if (type == CUDA_R_16F) return with(at<__half>(index));
      if (type == CUDA_R_16BF) return with(at<__nv_bfloat16>(index));
    }
    if constexpr (!std::is_same_v<Sum, double>) {
      if (type == CUDA_R_8I) return with(at<signed char>(index));
    }
    with(at<Sum>(index));
  }
};

template <class T>
constexpr cudaDataType kTypeOf = sizeof(T) == 8   ? CUDA_R_64F
                                 : sizeof(T) == 4 ? CUDA_R_32F
                                                  : CUDA_R_16F;

// Either factor, as lines that run along the dimension that is summed.
struct Factor {
  Matrices matrices;
  bool lines_are_columns;
  bool symmetric = false;  // Then a line is stored from the diagonal on.

  bool fits(int lines, int depth) const {
    return holds(matrices.leading, lines_are_columns ? depth : lines);
  }

  // Interleaves the lines in groups of `width`.
  template <class Sum>
  void pack(size_t index, int first, int lines, int start, int depth, int width, Sum* out) const {
    const ptrdiff_t across = lines_are_columns ? matrices.leading : 1;
    const ptrdiff_t along = lines_are_columns ? 1 : matrices.leading;
    matrices.visit<Sum>(index, [&, mirror = symmetric](const auto* data) {
      for (int group = first, end = first + lines; group < end; group += width) {
        const int last = end - group < width ? end : group + width;
        for (int at = start; at < start + depth; ++at, out += width) {
          for (int line = group; line < last; ++line) {
            const bool swapped = mirror && at < line;
            out[line - group] =
                widen(data[swapped ? at * across + line * along : line * across + at * along]);
          }
        }
      }
    });
  }
};

constexpr int kPanelColumns = 6, kTileRows = 128, kTileColumns = 40 * kPanelColumns, kSlice = 128;

// Adds to `sums`, whose columns are `rows` long. A panel of `a` is two vectors wide.
template <class Sum, int Bytes>
CUWHEEL_INLINE void multiply_panels(int rows, int columns, int depth, const Sum* a, const Sum* b,
                                    Sum* sums) {
  typedef Sum Lanes __attribute__((vector_size(Bytes), aligned(sizeof(Sum)), may_alias));
  constexpr int width = 2 * Bytes / sizeof(Sum);
  for (int j = 0; j < columns; j += kPanelColumns) {
    for (int i = 0; i < rows; i += width) {
      Lanes upper[kPanelColumns] = {}, lower[kPanelColumns] = {};
      const Lanes* left = reinterpret_cast<const Lanes*>(a + i * depth);
      const Sum* right = b + j * depth;
      for (int at = 0; at < depth; ++at, left += 2, right += kPanelColumns) {
#pragma GCC unroll 6
        for (int c = 0; c < kPanelColumns; ++c) {
          upper[c] += left[0] * right[c];
          lower[c] += left[1] * right[c];
        }
      }
#pragma GCC unroll 6
      for (int c = 0; c < kPanelColumns; ++c) {
        Lanes* column = reinterpret_cast<Lanes*>(sums + (j + c) * rows + i);
        column[0] += upper[c];
        column[1] += lower[c];
      }
    }
  }
}

#if defined(__x86_64__) && defined(__linux__)
template <class Sum>
__attribute__((target("avx2"))) void multiply_with_avx2(int rows, int columns, int depth,
                                                        const Sum* a, const Sum* b, Sum* sums) {
  multiply_panels<Sum, 32>(rows, columns, depth, a, b, sums);
}
#endif

// c = alpha a b + beta c, for each matrix of the batch.
struct Product {
  int m, n, k;
  Factor a, b;
  Matrices c;
  int count = 1;
  Fill part = CUBLAS_FILL_MODE_FULL;  // Of `c`.

  bool valid() const {
    return are_valid(m, n, k, count) && a.fits(m, k) && b.fits(n, k) && holds(c.leading, m);
  }
  bool empty() const { return !m || !n || !count; }

  template <class Sum>
  void run(Sum alpha, Sum beta) const {
    if ((alpha == 0 || k == 0) && beta == 1) return;
    const size_t down = (m - 1) / kTileRows + 1, tiles = down * ((n - 1) / kTileColumns + 1);
    in_parallel(tiles * count, double(m) * n * (k + 1.0) / double(tiles), [&](size_t job) {
      const int row = int(job % down) * kTileRows, column = int(job % tiles / down) * kTileColumns;
      run_tile(job / tiles, row, column, alpha, beta);
    });
  }

 private:
  static int least(int x, int y) { return x < y ? x : y; }
  static int padded(int size, int unit) { return (size + unit - 1) / unit * unit; }
  bool is_wanted(int row, int column) const {
    if (part == CUBLAS_FILL_MODE_FULL) return true;
    return part == CUBLAS_FILL_MODE_UPPER ? row <= column : row >= column;
  }

  template <class Sum>
  void run_tile(size_t index, int row, int column, Sum alpha, Sum beta) const {
    const int rows = least(m - row, kTileRows), columns = least(n - column, kTileColumns);
    if (!is_wanted(row, column + columns - 1) && !is_wanted(row + rows - 1, column)) return;
    auto multiply = multiply_panels<Sum, 16>;
    int width = 32 / sizeof(Sum);
#if defined(__x86_64__) && defined(__linux__)
    if (__builtin_cpu_supports("avx2")) multiply = multiply_with_avx2<Sum>, width *= 2;
#endif
    const int high = padded(rows, width), wide = padded(columns, kPanelColumns);
    const Scratch<Sum> sums(high * wide), left(high * least(k, kSlice)),
        right(wide * least(k, kSlice));
    for (int start = 0, depth; start < k && alpha != 0; start += depth) {
      depth = least(k - start, kSlice);
      a.pack(index, row, rows, start, depth, width, left.get());
      b.pack(index, column, columns, start, depth, kPanelColumns, right.get());
      multiply(high, wide, depth, left.get(), right.get(), sums.get());
    }
    c.visit<Sum>(index, [&](auto* data) {
      for (int j = 0; j < columns; ++j) {
        auto* out = data + ptrdiff_t(column + j) * c.leading + row;
        for (int i = 0; i < rows; ++i) {
          if (!is_wanted(row + i, column + j)) continue;
          const Sum term = alpha * sums.get()[j * high + i];
          narrow(out[i], beta == 0 ? term : term + beta * widen(out[i]));
        }
      }
    });
  }
};

}  // namespace blas
}  // namespace cuwheel CUWHEEL_PRIVATE

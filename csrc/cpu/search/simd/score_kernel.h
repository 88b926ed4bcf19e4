// The one CPU scoring kernel. Each scores_*.cpp includes this with its instruction set switched on
// and supplies a `Simd` type: a vector of kWidth floats, its operations, and how many queries a
// tile can hold in registers.
//
// It includes nothing and has internal linkage. Otherwise the linker could pick a copy of a shared
// inline function that uses instructions the processor lacks.
#pragma once

namespace ck::cpu {
namespace {

constexpr size_t kTileRows = 4;

template <class Simd, Score kKind>
CK_INLINE typename Simd::Vector add_term(typename Simd::Vector a, typename Simd::Vector b,
                                         typename Simd::Vector sum) {
  if constexpr (kKind == Score::dot) {
    return Simd::multiply_add(a, b, sum);
  } else {
    // Expanding this into norms and a dot product would cancel badly far from the origin.
    const auto gap = Simd::subtract(a, b);
    return Simd::multiply_add(gap, gap, sum);
  }
}

// Running scores of kQueries queries against kTileRows rows. Every pair is summed in the same
// order wherever it falls in a tile, so equal rows tie exactly.
template <class Simd, Score kKind, size_t kQueries, class T>
struct Tile {
  using Vector = typename Simd::Vector;
  Vector sums[kQueries][kTileRows];

  template <bool kWhole, class Item>
  static CK_INLINE Vector load(const Item* row, size_t col, [[maybe_unused]] size_t width) {
    if constexpr (kWhole) {
      return Simd::load(row + col);
    } else {
      return Simd::load_first(row + col, width - col);
    }
  }

  template <bool kWhole>
  CK_INLINE void accumulate(const float* queries, const T* const* rows, size_t col, size_t width) {
    Vector query[kQueries];
    CK_UNROLL(8)
    for (size_t q = 0; q < kQueries; ++q) query[q] = load<kWhole>(queries + q * width, col, width);
    CK_UNROLL(8)
    for (size_t r = 0; r < kTileRows; ++r) {
      const Vector row = load<kWhole>(rows[r], col, width);
      // One query waits on memory, and the hardware is slow to follow several short rows at once.
      if constexpr (kQueries == 1) CK_PREFETCH(rows[r] + col + kTileRows * width);
      CK_UNROLL(8)
      for (size_t q = 0; q < kQueries; ++q) {
        sums[q][r] = add_term<Simd, kKind>(query[q], row, sums[q][r]);
      }
    }
  }

  static void score(Rows queries, const T* const* rows, Matrix<float> out) {
    const size_t width = queries.cols;
    Tile tile{};
    size_t col = 0;
    for (; col + Simd::kWidth <= width; col += Simd::kWidth) {
      tile.template accumulate<true>(queries.data, rows, col, width);
    }
    if constexpr (Simd::kWidth * sizeof(T) > kRowAlignment * sizeof(float)) {
      if (col < width) tile.template accumulate<false>(queries.data, rows, col, width);
    }
    CK_UNROLL(8)
    for (size_t q = 0; q < kQueries; ++q) {
      CK_UNROLL(8)
      for (size_t r = 0; r < kTileRows; ++r) {
        if (r < out.cols) out.row(q)[r] = Simd::sum(tile.sums[q][r]);
      }
    }
  }
};

template <class Simd, Score kKind, class T>
void score_tiles(Rows queries, Matrix<const T> rows, Matrix<float> out) {
  // l2 needs a register for the difference.
  constexpr size_t kQueries = Simd::kTileQueries - (kKind == Score::squared_l2);
  for (size_t first = 0; first < rows.rows; first += kTileRows) {
    const T* tile_rows[kTileRows];  // The last tile repeats its last row.
    for (size_t r = 0; r < kTileRows; ++r)
      tile_rows[r] = rows.row(std::min(first + r, rows.rows - 1));
    const Matrix<float> strip = out.col_slice(first, kTileRows);
    size_t q = 0;
    for (; q + kQueries <= queries.rows; q += kQueries) {
      Tile<Simd, kKind, kQueries, T>::score(queries.row_slice(q, kQueries), tile_rows,
                                            strip.row_slice(q, kQueries));
    }
    for (; q < queries.rows; ++q) {
      Tile<Simd, kKind, 1, T>::score(queries.row_slice(q, 1), tile_rows, strip.row_slice(q, 1));
    }
  }
}

template <class Simd, class T>
void score_rows(Score kind, Rows queries, const void* data, Matrix<float> out) {
  const Matrix<const T> rows{static_cast<const T*>(data), out.cols, queries.cols};
  if (kind == Score::dot) {
    score_tiles<Simd, Score::dot>(queries, rows, out);
  } else {
    score_tiles<Simd, Score::squared_l2>(queries, rows, out);
  }
}

template <class Simd>
void score_with(Score kind, Rows queries, const void* rows, DType dtype, Matrix<float> out) {
  if (dtype == DType::float16) {
    score_rows<Simd, Half>(kind, queries, rows, out);
  } else {
    score_rows<Simd, float>(kind, queries, rows, out);
  }
}

}  // namespace
}  // namespace ck::cpu

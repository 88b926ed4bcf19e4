// The part of search that csrc/cpu/ and cuda/ both implement. Every argument has been validated by
// the time it gets here, and every call is over when it returns. A pointer is to the host's memory
// or to the store's own device's.
#pragma once

#include <cstdint>

#include "core/runtime/dtype.h"
#include "core/runtime/matrix.h"
#include "core/search/ranking.h"

namespace ck {

// Rows are padded with zeros to a multiple of 16 bytes, so that kernels can use 16-byte loads with
// no tail. Queries are float32, and have as many elements as the rows.
constexpr size_t kRowAlignment = 4;  // In floats.

struct RowFormat {
  RowFormat(size_t dim, DType dtype)
      : dtype(dtype), width(ceil_div(dim * item_size(dtype), 16) * 16 / item_size(dtype)) {}

  size_t bytes() const { return width * item_size(dtype); }

  DType dtype;  // float32 or float16.
  size_t width;
};

using Row = std::uint32_t;

// Rows of one size, kept in one device's memory. Any calls but reserve() may run together, as long
// as none reads the rows that another writes.
class RowStore {
 public:
  virtual ~RowStore() = default;

  // Makes room for `capacity` rows, keeping the first `keep`. A failure changes nothing.
  virtual void reserve(size_t capacity, size_t keep) = 0;

  virtual void write(size_t first, size_t count, const void* rows) = 0;
  // `which` is on the host.
  virtual void read(const Row* which, size_t count, void* rows) const = 0;

  // Writes the best `out.cols` of the first `count` rows for each query, in order, where
  // 1 <= out.cols <= count. `out` arrives filled with kNoKey. `mask` is null or a byte a row.
  virtual void top_k(Rows queries, size_t count, const std::uint8_t* mask,
                     Matrix<Key> out) const = 0;
};

class VectorStore : public RowStore {
 public:
  // Scores each query against the first `out.cols` rows.
  virtual void scores(Rows queries, Matrix<float> out) const = 0;

  // As top_k(), among the rows that a query's keys name. `candidates` is contiguous, and at least
  // as wide as `out`. A row's score does not depend on the other rows or queries.
  virtual void rescore(Rows queries, Matrix<const Key> candidates, Matrix<Key> out) const = 0;
};

constexpr size_t kCentroids = 256;

// How product quantisation cuts a vector. A codebook is dim x kCentroids: its row j holds
// coordinate j of each centroid of the subspace that j lies in.
struct Subspaces {
  size_t dim, count;

  CK_HOST_DEVICE size_t start(size_t subspace) const { return subspace * dim / count; }
  // A code has a byte a subspace, padded with zeros to whole words.
  CK_HOST_DEVICE size_t code_bytes() const { return (count + 3) / 4 * 4; }
};

// Its rows are codes.
class CodeStore : public RowStore {
 public:
  virtual void set_codebook(const float* codebook) = 0;

  // Names the nearest centroid in each subspace; of two equally near, the first.
  virtual void encode(Rows vectors, std::uint8_t* codes) const = 0;
};

}  // namespace ck

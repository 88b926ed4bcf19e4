// The part of search that csrc/cpu/ and cuda/ both implement. Every argument has been validated by
// the time it gets here, and every pointer is to host memory.
#pragma once

#include <cstdint>
#include <memory>

#include "core/device.h"
#include "core/matrix.h"
#include "core/ranking.h"

namespace ck {

// Rows reach a backend contiguous and padded with zeros to a multiple of this many floats, so
// that kernels can use 16-byte loads with no tail.
constexpr size_t kRowAlignment = 4;

// Rows of one width, kept in one device's memory. The const methods may run concurrently.
class VectorStore {
 public:
  virtual ~VectorStore() = default;

  // Makes room for `capacity` rows, keeping the first `keep`. A failure changes nothing.
  virtual void reserve(size_t capacity, size_t keep) = 0;

  virtual void write(size_t first, Rows rows) = 0;

  // Scores each query against the first `out.cols` rows.
  virtual void scores(Rows queries, Matrix<float> out) const = 0;

  // Writes the best `out.cols` of the first `count` rows for each query, in order, where
  // 1 <= out.cols <= count. `out` arrives filled with kNoKey. `mask` is null or a byte a row.
  virtual void top_k(Rows queries, size_t count, const std::uint8_t* mask,
                     Matrix<Key> out) const = 0;
};

namespace cpu {
std::unique_ptr<VectorStore> make_vector_store(Score kind, size_t width);
}

namespace cuda {
std::unique_ptr<VectorStore> make_vector_store(int gpu, Score kind, size_t width);
}

inline std::unique_ptr<VectorStore> make_vector_store(Device device, Score kind, size_t width) {
  return device ? cuda::make_vector_store(*device, kind, width)
                : cpu::make_vector_store(kind, width);
}

}  // namespace ck

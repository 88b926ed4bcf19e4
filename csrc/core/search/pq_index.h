#pragma once

#include <memory>
#include <vector>

#include "core/search/search.h"

namespace ck {

// Product quantisation. With `rerank`, the vectors are kept beside their codes. Codes here are on
// the host, and `Subspaces::code_bytes()` apart.
class PqIndex final : public SearchIndex {
 public:
  PqIndex(Backend& backend, Metric metric, Subspaces subspaces, const float* codebook,
          size_t rerank);

  const Subspaces subspaces;

  void reserve(size_t count);
  void encode(const Array& vectors, std::uint8_t* codes) const;

  // Appends what the two below have read. `vectors` is there if the index reranks.
  void restore(size_t count, const std::uint8_t* codes, const std::optional<Array>& vectors);
  void read_codes(size_t first, size_t count, std::uint8_t* codes) const;
  Array read(size_t first, size_t count) const;

 private:
  void make_room(size_t held, size_t needed);
  void append(size_t start, const Array& vectors, Staging how, bool lasting) override;
  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override;

  const size_t rerank_;
  const std::unique_ptr<CodeStore> codes_;
  const std::unique_ptr<VectorStore> vectors_;  // Null without `rerank`.
  size_t code_capacity_ = 0, vector_capacity_ = 0;
};

}  // namespace ck

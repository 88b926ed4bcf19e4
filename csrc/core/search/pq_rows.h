#pragma once

#include <optional>

#include "core/search/index_rows.h"

namespace ck {

// Product quantisation. With `rerank`, the vectors are kept beside their codes. Codes here are on
// the host, and `Subspaces::code_bytes()` apart.
class PqRows final : public IndexRows {
 public:
  PqRows(Backend& backend, Metric metric, Subspaces subspaces, const float* codebook,
         size_t rerank);

  const Subspaces subspaces;

  void make_room(size_t held, size_t needed);
  void encode(const Array& vectors, std::uint8_t* codes) const;

  void read_codes(const std::vector<Row>& which, void* codes) const;
  // Appends what was read from an index. `vectors` is there if it reranks.
  void restore(size_t start, size_t count, const std::uint8_t* codes,
               const std::optional<Array>& vectors);

  void append(size_t start, const Array& vectors, Staging how, bool lasting) override;
  void top_k(const Array& queries, const Among& among, Matrix<Key> out) const override;
  std::shared_ptr<IndexRows> copy(const RowList& list, Backend& target) const override;

 private:
  void read(const std::vector<Row>& which, char* out) const override;
  void top_k_of_codes(const Array& queries, const Among& among, Matrix<Key> out) const;

  const size_t rerank_;
  const std::vector<float> codebook_;
  const std::unique_ptr<CodeStore> codes_;
  const std::unique_ptr<VectorStore> vectors_;  // Null without `rerank`.
  size_t code_capacity_ = 0, vector_capacity_ = 0;
};

}  // namespace ck

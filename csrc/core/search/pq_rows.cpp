#include "core/search/pq_rows.h"

#include <algorithm>

#include "core/array/copy.h"

namespace ck {

PqRows::PqRows(Backend& backend, Metric metric, Subspaces subspaces, const float* codebook,
               size_t rerank)
    : IndexRows(backend, metric, subspaces.dim, DType::float32),
      subspaces(subspaces),
      rerank_(std::min<size_t>(rerank, kMaxRows)),
      codebook_(codebook, codebook + subspaces.dim * kCentroids),
      codes_(backend.make_code_store(score_kind(metric), subspaces)),
      vectors_(rerank ? backend.make_vector_store(score_kind(metric), format_) : nullptr) {
  codes_->set_codebook(codebook);
}

void PqRows::make_room(size_t held, size_t needed) {
  grow(*codes_, code_capacity_, held, needed);
  if (vectors_) grow(*vectors_, vector_capacity_, held, needed);
}

void PqRows::encode(const Array& vectors, std::uint8_t* codes) const {
  check_dim(vectors, "vectors");
  for_each_batch(
      vectors, backend_, staging(false), "vectors", [&](size_t first, const Array& batch) {
        codes_->encode(matrix_of<const float>(batch), codes + first * subspaces.code_bytes());
      });
}

void PqRows::append(size_t start, const Array& vectors, Staging how, bool) {
  make_room(start, start + vectors.shape[0]);
  for_each_batch(vectors, backend_, how, "vectors", [&](size_t first, const Array& batch) {
    const size_t count = batch.shape[0];
    const StoragePtr codes = backend_.allocate(count * subspaces.code_bytes(), Memory::device);
    codes_->encode(matrix_of<const float>(batch), reinterpret_cast<std::uint8_t*>(codes->data));
    codes_->write(start + first, count, codes->data);
    if (vectors_) vectors_->write(start + first, count, batch.data);
  });
}

void PqRows::restore(size_t start, size_t count, const std::uint8_t* codes,
                     const std::optional<Array>& vectors) {
  make_room(start, start + count);
  codes_->write(start, count, codes);
  if (!vectors_) return;
  for_each_batch(*vectors, backend_, staging(true), "vectors",
                 [&](size_t first, const Array& batch) {
                   vectors_->write(start + first, batch.shape[0], batch.data);
                 });
}

void PqRows::read_codes(const std::vector<Row>& which, void* codes) const {
  const auto access = share();
  codes_->read(which.data(), which.size(), codes);
}

void PqRows::read(const std::vector<Row>& which, char* out) const {
  const auto access = share();
  vectors_->read(which.data(), which.size(), out);
}

std::shared_ptr<IndexRows> PqRows::copy(const RowList& list, Backend& target) const {
  const auto result =
      std::make_shared<PqRows>(target, metric_, subspaces, codebook_.data(), rerank_);
  result->make_room(0, list.size);
  const Reader codes = [&](const std::vector<Row>& which, char* out) { read_codes(which, out); };
  const Reader rows = [&](const std::vector<Row>& which, char* out) { read(which, out); };
  copy_rows(list, subspaces.code_bytes(), codes, *result->codes_, target);
  if (vectors_) copy_rows(list, format_.bytes(), rows, *result->vectors_, target);
  return result;
}

void PqRows::top_k_of_codes(const Array& queries, const Among& among, Matrix<Key> out) const {
  top_k_by_id(queries, among, out, [&](Rows some, Matrix<Key> keys) {
    codes_->top_k(some, among.count, among.mask, keys);
  });
}

void PqRows::top_k(const Array& queries, const Among& among, Matrix<Key> out) const {
  if (!vectors_) return top_k_of_codes(queries, among, out);
  constexpr size_t kMaxCandidates = size_t{1} << 20;
  const size_t wanted = std::min(among.count, rerank_ * out.cols);
  const size_t group = std::min(out.rows, ceil_div(kMaxCandidates, wanted));
  const Pooled<Key> room(backend_, among.ascending ? group * wanted : 0);
  for (size_t first = 0; first < out.rows; first += group) {
    const Array some = slice(queries, 0, first, group);
    const Rows rows = matrix_of<const float>(some);
    if (among.ascending) {
      room.fill_words(~0u);
      top_k_of_codes(some, among, {room.data(), rows.rows, wanted});
      vectors_->rescore(rows, {room.data(), rows.rows, wanted}, out.row_slice(first, group));
      continue;
    }
    std::vector<Key> named(rows.rows * wanted, kNoKey), keys(named.size(), kNoKey);
    const Matrix<Key> on_host{keys.data(), rows.rows, wanted};
    top_k_of_codes(some, among, {named.data(), rows.rows, wanted});
    vectors_->rescore(rows, {named.data(), rows.rows, wanted}, on_host);
    for (size_t q = 0; q < rows.rows; ++q) {
      ids.take_best(on_host.row(q), wanted, out.row(first + q), out.cols);
    }
  }
}

}  // namespace ck

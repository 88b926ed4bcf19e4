#include "core/search/pq_index.h"

#include <algorithm>

#include "core/array/copy.h"

namespace ck {

PqIndex::PqIndex(Backend& backend, Metric metric, Subspaces subspaces, const float* codebook,
                 size_t rerank)
    : SearchIndex(backend, metric, subspaces.dim, DType::float32),
      subspaces(subspaces),
      rerank_(std::min<size_t>(rerank, kMaxRows)),
      codes_(backend.make_code_store(score_kind(metric), subspaces)),
      vectors_(rerank ? backend.make_vector_store(score_kind(metric), format_) : nullptr) {
  codes_->set_codebook(codebook);
}

void PqIndex::make_room(size_t held, size_t needed) {
  grow(*codes_, code_capacity_, held, needed);
  if (vectors_) grow(*vectors_, vector_capacity_, held, needed);
}

void PqIndex::reserve(size_t count) { make_room(size(), count); }

void PqIndex::encode(const Array& vectors, std::uint8_t* codes) const {
  check_dim(vectors, "vectors");
  for_each_batch(
      vectors, backend_, staging(false), "vectors", [&](size_t first, const Array& batch) {
        codes_->encode(matrix_of<const float>(batch), codes + first * subspaces.code_bytes());
      });
}

void PqIndex::append(size_t start, const Array& vectors, Staging how, bool) {
  make_room(start, start + vectors.shape[0]);
  for_each_batch(vectors, backend_, how, "vectors", [&](size_t first, const Array& batch) {
    const size_t count = batch.shape[0];
    const StoragePtr codes = backend_.allocate(count * subspaces.code_bytes(), Memory::device);
    codes_->encode(matrix_of<const float>(batch), reinterpret_cast<std::uint8_t*>(codes->data));
    codes_->write(start + first, count, codes->data);
    if (vectors_) vectors_->write(start + first, count, batch.data);
  });
}

void PqIndex::restore(size_t count, const std::uint8_t* codes,
                      const std::optional<Array>& vectors) {
  extend(count, [&](size_t start) {
    make_room(start, start + count);
    codes_->write(start, count, codes);
    if (!vectors_) return;
    for_each_batch(*vectors, backend_, staging(true), "vectors",
                   [&](size_t first, const Array& batch) {
                     vectors_->write(start + first, batch.shape[0], batch.data);
                   });
  });
}

void PqIndex::read_codes(size_t first, size_t count, std::uint8_t* codes) const {
  const auto access = share();
  codes_->read(first, count, codes);
}

Array PqIndex::read(size_t first, size_t count) const {
  const Array rows =
      empty(cpu::backend(), {static_cast<Index>(count), static_cast<Index>(format_.width)},
            format_.dtype);
  const auto access = share();
  vectors_->read(first, count, rows.data);
  return slice(rows, 1, 0, dim_);
}

void PqIndex::top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const {
  if (!vectors_) return codes_->top_k(queries, count, mask, out);
  constexpr size_t kMaxCandidates = size_t{1} << 20;
  const size_t wanted = std::min(count, rerank_ * out.cols);
  const size_t group = std::min(queries.rows, ceil_div(kMaxCandidates, wanted));
  const Array room =
      empty(backend_, {static_cast<Index>(group), static_cast<Index>(wanted)}, DType::int64);
  const Key none = kNoKey;
  for (size_t first = 0; first < queries.rows; first += group) {
    const Rows some = queries.row_slice(first, group);
    fill(room, &none);
    codes_->top_k(some, count, mask, matrix_of<Key>(room).row_slice(0, some.rows));
    vectors_->rescore(some, matrix_of<const Key>(room).row_slice(0, some.rows),
                      out.row_slice(first, group));
  }
}

}  // namespace ck

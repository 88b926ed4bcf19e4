#include "cpu/runtime/backend.h"
#include "cpu/search/row_store.h"
#include "cpu/search/simd/scores.h"

namespace ck::cpu {
namespace {

constexpr size_t kGroupQueries = 64;  // Share one pass over the rows, from the L2 cache.
constexpr size_t kBlockRows = 64;     // Scored between two rounds of selection.

class Store final : public HeldRows<VectorStore> {
 public:
  Store(Score kind, RowFormat format) : HeldRows(format.bytes()), kind_(kind), format_(format) {}

  void scores(Rows queries, Matrix<float> out) const override {
    const Kernels& kernels = score_kernels();
    for_each_tile(queries.rows, kGroupQueries, out.cols, queries.cols,
                  [&](size_t query, size_t first, size_t count) {
                    score(kernels, queries.row_slice(query, kGroupQueries), first,
                          out.row_slice(query, kGroupQueries).col_slice(first, count));
                  });
  }

  void top_k(Rows queries, size_t count, const std::uint8_t* mask, Matrix<Key> out) const override {
    const Kernels& kernels = score_kernels();
    scan<kGroupQueries, kBlockRows>(kind_, queries, count, queries.cols, mask, out, [&](Rows some) {
      return [&, some](size_t first, Matrix<float> block) { score(kernels, some, first, block); };
    });
  }

  void rescore(Rows queries, Matrix<const Key> candidates, Matrix<Key> out) const override {
    const Kernels& kernels = score_kernels();
    parallel_for(queries.rows, [&](size_t q) {
      TopK best(kind_, out.cols);
      for (size_t i = 0; i < candidates.cols && candidates.row(q)[i] != kNoKey; ++i) {
        const size_t id = key_id(candidates.row(q)[i]);
        float exact;
        score(kernels, queries.row_slice(q, 1), id, {&exact, 1, 1});
        best.offer(&exact, id, 1, nullptr);
      }
      best.merge_into(out.row(q));
    });
  }

 private:
  void score(const Kernels& kernels, Rows queries, size_t first, Matrix<float> out) const {
    kernels.scores(kind_, queries, row(first), format_.dtype, out);
  }

  const Score kind_;
  const RowFormat format_;
};

}  // namespace

std::unique_ptr<VectorStore> Cpu::make_vector_store(Score kind, RowFormat format) {
  return std::make_unique<Store>(kind, format);
}

}  // namespace ck::cpu

#include "core/graph/traversal.h"
#include "cpu/runtime/backend.h"
#include "cpu/runtime/pieces.h"

namespace ck::cpu {
namespace {

template <class T>
float score_row(const Cosines& work, const T* row) {
  constexpr int kLanes = Cosines::kLanes;
  double dots[kLanes] = {}, squares[kLanes] = {};
  for (Index first = 0; first < work.dim; first += kLanes) {
    const Index lanes = std::min<Index>(kLanes, work.dim - first);
    for (Index lane = 0; lane < lanes; ++lane) {
      const double value = cast<float>(row[(first + lane) * work.col_stride]);
      dots[lane] += value * work.query[first + lane];
      squares[lane] += value * value;
    }
  }
  for (int gap = kLanes / 2; gap > 0; gap /= 2) {
    for (int lane = 0; lane < gap; ++lane) {
      dots[lane] += dots[lane + gap];
      squares[lane] += squares[lane + gap];
    }
  }
  return work.score(dots[0], squares[0]);
}

}  // namespace

void Cpu::cosines(const Cosines& work) {
  with_type(work.dtype, [&](auto type) {
    const auto* matrix = static_cast<const decltype(type)*>(work.matrix);
    in_pieces(work.count, pieces(kTaskItems, work.dim), [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) {
        work.out[i] = score_row(work, matrix + work.rows[i] * work.row_stride);
      }
    });
  });
}

}  // namespace ck::cpu

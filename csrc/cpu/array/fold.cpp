#include "core/array/fold.h"

#include <vector>

#include "cpu/array/general.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr Index kBlock = 512;  // Keys that are made at once.

// Neighbours in one row, of which the first is at position `first`.
Folded fold_keys(Fold fold, Folded so_far, const std::int64_t* keys, Index count, Index first) {
  if (fold == Fold::sum) {
    std::uint64_t total = 0;
    for (Index i = 0; i < count; ++i) total += keys[i];
    return merge(fold, so_far, {static_cast<std::int64_t>(total), 0});
  }
  std::int64_t top = INT64_MIN;
  for (Index i = 0; i < count; ++i) top = std::max(top, keys[i]);
  if (top <= so_far.key && so_far.at < first) return so_far;
  return {top, first + (std::find(keys, keys + count, top) - keys)};
}

// Folds positions `first` to `end` of `width` columns, whose position 0 starts at element `start`.
void fold_columns(const Reduction& work, Index start, Index first, Index end, Index width,
                  Folded* results) {
  const Fold fold = work.fold;
  const bool is_row = work.inner == 1;
  std::int64_t keys[kBlock];
  std::fill_n(results, width, nothing_folded(fold));
  for (Index at = first; at < end; at += is_row ? kBlock : 1) {
    const Index count = is_row ? std::min(kBlock, end - at) : width;
    with_type(work.dtype, [&](auto type) {
      const auto* const in = static_cast<const decltype(type)*>(work.in) + start + at * work.inner;
      for (Index i = 0; i < count; ++i) keys[i] = key_of(in[i], fold);
    });
    if (is_row) {
      results[0] = fold_keys(fold, results[0], keys, count, at);
    } else {
      for (Index i = 0; i < count; ++i) results[i] = merge(fold, results[i], {keys[i], at});
    }
  }
}

}  // namespace

void fold(const Reduction& work) {
  // Parts of the middle axis are long enough that their results take little memory.
  const Index part_length = std::max(kBlock, 4 * kTaskItems / work.inner);
  const Index parts = std::max<Index>(pieces(work.length, part_length), 1);
  const Index bands = pieces(work.inner, kBlock);
  const Index unit_items =
      std::clamp<Index>(work.length, 1, part_length) * std::min(work.inner, kBlock);
  std::vector<Folded> partial(parts > 1 ? work.outer * parts * work.inner : 0);

  const auto fold_units = [&](Index unit, Index end) {
    Folded results[kBlock];
    for (; unit < end; ++unit) {
      const Index line = unit / bands, col = unit % bands * kBlock;
      const Index first = line % parts * part_length, width = std::min(kBlock, work.inner - col);
      fold_columns(work, line / parts * work.length * work.inner + col, first,
                   std::min(work.length, first + part_length), width, results);
      if (parts > 1) {
        std::copy_n(results, width, &partial[line * work.inner + col]);
      } else {
        for (Index i = 0; i < width; ++i) write_result(work, line, col + i, results[i]);
      }
    }
  };
  for_each_piece(work.outer * parts * bands, pieces(2 * kTaskItems, unit_items), fold_units);
  if (parts == 1) return;

  for (Index outer = 0; outer < work.outer; ++outer) {
    for (Index col = 0; col < work.inner; ++col) {
      Folded all = nothing_folded(work.fold);
      for (Index part = 0; part < parts; ++part) {
        all = merge(work.fold, all, partial[(outer * parts + part) * work.inner + col]);
      }
      write_result(work, outer, col, all);
    }
  }
}

}  // namespace ck::cpu

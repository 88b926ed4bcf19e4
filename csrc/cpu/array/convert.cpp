#include <cstring>

#include "cpu/array/casts.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr int kTo = Conversion::kTo, kFrom = Conversion::kFrom;
constexpr Index kTile = 64;

// The types that conversions into a flat array are compiled for, in each instruction set.
bool is_common(DType dtype) { return dtype <= DType::int64; }

template <class Use>
void with_common_type(DType dtype, const Use& use) {
  if (dtype == DType::int32) return use(std::int32_t{});
  if (dtype == DType::int64) return use(std::int64_t{});
  with_float_type(dtype, use);
}

template <class To, class From>
void convert_to_flat(const Conversion& work) {
  const Layout<2>& layout = work.layout;
  To* const to = static_cast<To*>(work.to);
  const From* const from = static_cast<const From*>(work.from);
  for_each_piece(layout.count(layout.rank), 2 * kTaskItems, [&](Index begin, Index end) {
    if (std::is_same_v<To, From> && is_flat(layout, kFrom)) {
      std::memcpy(to + begin, from + begin, (end - begin) * sizeof(To));
      return;
    }
    Cursor source(layout, kFrom, begin);
    gather(from, source, end - begin, to + begin);
  });
}

void convert_rows(const Conversion& work) {
  const Layout<2>& layout = work.layout;
  const Index count = layout.count(layout.rank);
  const CastRun convert = cast_run(work.to_type, work.from_type);
  parallel_for(pieces(count, kTaskItems), [&](size_t task) {
    Index begin = static_cast<Index>(task) * kTaskItems;
    const Index end = std::min(count, begin + kTaskItems);
    Cursor target(layout, kTo, begin), source(layout, kFrom, begin);
    while (begin < end) {
      const Index run = std::min(end - begin, target.left_in_row());
      const Index rows = target.rows_together(end - begin);
      const auto line = [&](Index col, Index to_step, Index from_step, Index length) {
        convert(item_at(work.to, work.to_type, target.offset + col * target.step()), to_step,
                item_at(work.from, work.from_type, source.offset + col * source.step()), from_step,
                length);
      };
      if (rows > 1) {
        for (Index col = 0; col < run; ++col) line(col, target.row_step(), source.row_step(), rows);
      } else {
        line(0, target.step(), source.step(), run);
      }
      begin += rows * run;
      target.next_row(rows);
      source.next_row(rows);
    }
  });
}

// Each tile stops in a buffer, so that both arrays are walked in runs of whole cache lines. Rows
// a power of two apart would otherwise evict each other.
template <class T>
void transpose(const Conversion& work) {
  const Layout<2>& layout = work.layout;
  const int outer = layout.rank - 2;
  const Index rows = layout.shape[outer], cols = layout.shape[outer + 1];
  const Index to_stride = layout.strides[kTo][outer],
              from_stride = layout.strides[kFrom][outer + 1];
  const Index down = pieces(rows, kTile), across = pieces(cols, kTile);

  const auto move_tile = [&](Index tile) {
    const Index matrix = tile / (down * across);
    const Index row = tile / across % down * kTile, col = tile % across * kTile;
    const Index height = std::min(kTile, rows - row), width = std::min(kTile, cols - col);
    const T* const from = static_cast<const T*>(work.from) + layout.offset(kFrom, outer, matrix) +
                          col * from_stride + row;
    T* const to =
        static_cast<T*>(work.to) + layout.offset(kTo, outer, matrix) + row * to_stride + col;
    T buffer[kTile][kTile];
    for (Index c = 0; c < width; ++c) std::copy_n(from + c * from_stride, height, buffer[c]);
    for (Index r = 0; r < height; ++r) {
      for (Index c = 0; c < width; ++c) to[r * to_stride + c] = buffer[c][r];
    }
  };
  for_each_piece(layout.count(outer) * down * across, 2 * kTaskItems / (kTile * kTile),
                 [&](Index tile, Index end) {
                   while (tile < end) move_tile(tile++);
                 });
}

}  // namespace

void Cpu::convert(const Conversion& work) {
  if (work.transposes) {
    return with_type_of_size(work.to_type, [&](auto type) { transpose<decltype(type)>(work); });
  }
  if (!is_common(work.to_type) || !is_common(work.from_type) || !is_flat(work.layout, kTo)) {
    return convert_rows(work);
  }
  with_common_type(work.to_type, [&](auto to) {
    using To = decltype(to);
    with_common_type(work.from_type, [&](auto from) { convert_to_flat<To, decltype(from)>(work); });
  });
}

void Cpu::fill(void* out, Index count, DType dtype, const void* value) {
  with_type_of_size(dtype, [&](auto item) {
    std::memcpy(&item, value, sizeof item);
    auto* const items = static_cast<decltype(item)*>(out);
    for_each_piece(count, 4 * kTaskItems,
                   [&](Index begin, Index end) { std::fill(items + begin, items + end, item); });
  });
}

}  // namespace ck::cpu

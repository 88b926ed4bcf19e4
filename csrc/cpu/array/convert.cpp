#include <cstring>

#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

constexpr int kTo = Conversion::kTo, kFrom = Conversion::kFrom;
constexpr Index kTile = 64;

template <class To, class From>
void convert_rows(const Conversion& work) {
  const Layout<2>& layout = work.layout;
  const Index count = layout.count(layout.rank);
  To* const to = static_cast<To*>(work.to);
  const From* const from = static_cast<const From*>(work.from);
  if (is_flat(layout, kTo)) {
    return for_each_piece(count, 2 * kTaskItems, [&](Index begin, Index end) {
      if (std::is_same_v<To, From> && is_flat(layout, kFrom)) {
        std::memcpy(to + begin, from + begin, (end - begin) * sizeof(To));
        return;
      }
      Cursor source(layout, kFrom, begin);
      gather(from, source, end - begin, to + begin);
    });
  }
  // Writing into a strided view is rare, and not worth compiling for each instruction set.
  parallel_for(pieces(count, kTaskItems), [&](size_t task) {
    Index begin = static_cast<Index>(task) * kTaskItems;
    const Index end = std::min(count, begin + kTaskItems);
    Cursor target(layout, kTo, begin), source(layout, kFrom, begin);
    const Index to_step = target.step(), from_step = source.step();
    for (; begin < end; target.next_row(), source.next_row()) {
      const Index run = std::min(end - begin, target.left_in_row());
      To* const row = to + target.offset;
      const From* const values = from + source.offset;
      if (to_step == 1 && from_step == 1) {
        cast_all(values, run, row);
      } else {
        for (Index i = 0; i < run; ++i) row[i * to_step] = cast<To>(values[i * from_step]);
      }
      begin += run;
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
  with_type(work.to_type, [&](auto to) {
    using To = decltype(to);
    with_type(work.from_type, [&](auto from) { convert_rows<To, decltype(from)>(work); });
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

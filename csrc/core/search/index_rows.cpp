#include "core/search/index_rows.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#include "core/runtime/interrupt.h"

namespace ck {
namespace {

using std::to_string;

size_t part_rows(size_t row_bytes) { return ceil_div(size_t{4} << 20, row_bytes); }

// `which` ascends.
Array some_queries(const Array& queries, const size_t* which, size_t count) {
  if (which[count - 1] - which[0] == count - 1) return slice(queries, 0, which[0], count);
  const Array some =
      empty(cpu::backend(), {static_cast<Index>(count), queries.shape[1]}, queries.dtype);
  for (size_t i = 0; i < count; ++i)
    copy_into(slice(some, 0, i, 1), slice(queries, 0, which[i], 1));
  return some;
}

}  // namespace

void check_same_dim(const Array& rows, const char* name, size_t dim, const char* owner) {
  if (static_cast<size_t>(rows.shape[1]) == dim) return;
  throw std::invalid_argument(std::string(name) + " have dimension " + to_string(rows.shape[1]) +
                              ", but " + owner + " have dimension " + to_string(dim) +
                              ". Pass one vector a row, all of one length.");
}

void for_each_part(const RowList& list, size_t row_bytes,
                   const std::function<void(size_t, const std::vector<Row>&)>& use) {
  const size_t step = part_rows(row_bytes);
  for (size_t first = 0; first < list.size; first += step) {
    check_interrupt();
    use(first, list.part(first, step));
  }
}

void IndexRows::check_dim(const Array& rows, const char* name) const {
  check_same_dim(rows, name, dim_, "the index's vectors");
}

std::shared_lock<std::shared_mutex> IndexRows::share() const {
  const std::lock_guard turn(turn_);
  return std::shared_lock(access_);
}

void IndexRows::grow(RowStore& store, size_t& capacity, size_t held, size_t needed) {
  if (needed <= capacity) return;
  const Exclusive exclusive(*this);
  size_t wanted = std::max(needed, capacity + capacity / 2);
  try {
    store.reserve(wanted, held);
  } catch (const OutOfMemoryError&) {
    if (wanted == needed) throw;
    wanted = needed;
    store.reserve(wanted, held);
  }
  capacity = wanted;
}

Array IndexRows::vectors(const std::vector<Row>& which) const {
  const Dims shape{static_cast<Index>(which.size()), static_cast<Index>(format_.width)};
  const Array rows = empty(cpu::backend(), shape, format_.dtype);
  read(which, rows.data);
  return slice(rows, 1, 0, dim_);
}

void IndexRows::copy_rows(const RowList& list, size_t row_bytes, const Reader& read_rows,
                          RowStore& store, Backend& target) const {
  if (list.size == 0) return;
  const size_t bytes = std::min(list.size, part_rows(row_bytes)) * row_bytes;
  StoragePtr room;
  try {
    if (&target == &backend_ && streamed() == 0) room = backend_.allocate(bytes, Memory::device);
  } catch (const OutOfMemoryError&) {
    // The way through the host is only slower.
  }
  if (!room) room = cpu::backend().allocate(bytes, Memory::device);
  for_each_part(list, row_bytes, [&](size_t first, const std::vector<Row>& which) {
    read_rows(which, room->data);
    store.write(first, which.size(), room->data);
  });
}

// A query is searched for more and more results, until they hold all that tie with the last wanted.
void IndexRows::top_k_by_id(const Array& queries, const Among& among, Matrix<Key> out,
                            const std::function<void(Rows, Matrix<Key>)>& search) const {
  if (among.ascending) return search(matrix_of<const float>(queries), out);
  constexpr size_t kMaxKeys = size_t{1} << 20, kGrowth = 8;
  std::vector<size_t> open(out.rows);
  std::iota(open.begin(), open.end(), size_t{0});
  for (size_t width = out.cols + 1; !open.empty(); width *= kGrowth) {
    width = std::min(width, among.count);
    const size_t group = ceil_div(kMaxKeys, width);
    std::vector<size_t> still_open;
    for (size_t first = 0; first < open.size(); first += group) {
      const Array some = some_queries(queries, &open[first], std::min(group, open.size() - first));
      std::vector<Key> keys(some.shape[0] * width, kNoKey);
      const Matrix<Key> found{keys.data(), keys.size() / width, width};
      search(matrix_of<const float>(some), found);
      for (size_t q = 0; q < found.rows; ++q) {
        const Key last = found.row(q)[width - 1];
        if (width < among.count && last != kNoKey && ties(last, found.row(q)[out.cols - 1])) {
          still_open.push_back(open[first + q]);
        } else {
          ids.take_best(found.row(q), width, out.row(open[first + q]), out.cols);
        }
      }
    }
    open.swap(still_open);
  }
}

}  // namespace ck

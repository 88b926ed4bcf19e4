// Runs any program on any types. As in elementwise.cpp it works on blocks that stay in the cache,
// but every operand is a whole block of the wide type, so each operation is compiled as one loop.
#include "core/array/functions.h"

#include "cpu/array/casts.h"
#include "cpu/array/general.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

// Reads `count` elements of an input where they lie if it can, and else converts them into `spare`.
template <class T>
const T* read(const Elementwise& work, int input, DType wide, CastRun convert, Index first,
              Index count, T* spare) {
  const DType dtype = work.input_types[input];
  Cursor cursor(work.layout, input, first);
  if (dtype == wide && cursor.step() == 1 && count <= cursor.left_in_row()) {
    return static_cast<const T*>(work.inputs[input]) + cursor.offset;
  }
  for (Index done = 0; done < count;) {
    const Index run = std::min(count - done, cursor.left_in_row());
    const Index rows = cursor.rows_together(count - done);
    const auto from = [&](Index col) {
      return item_at(work.inputs[input], dtype, cursor.offset + col * cursor.step());
    };
    if (rows > 1) {
      for (Index col = 0; col < run; ++col)
        convert(spare + done + col, run, from(col), cursor.row_step(), rows);
    } else {
      convert(spare + done, 1, from(0), cursor.step(), run);
    }
    done += rows * run;
    cursor.next_row(rows);
  }
  return spare;
}

template <class T>
void run(const Elementwise& work, Index begin, Index end) {
  constexpr Index kBlock = 1024 / sizeof(T);
  const DType wide = kIsFloat<T> ? std::max(work.dtype, DType::float32) : DType::int64;
  const Program& program = work.program;
  alignas(64) T blocks[kMaxSlots + kMaxConstants][kBlock];
  const T* operands[kMaxSlots + kMaxConstants];
  for (int i = 0; i < program.constant_count; ++i) {
    std::fill_n(blocks[kMaxSlots + i], kBlock, program.constant<T>(i));
    operands[kMaxSlots + i] = blocks[kMaxSlots + i];
  }
  CastRun readers[kMaxInputs];
  for (int i = 0; i < work.input_count; ++i) readers[i] = cast_run(wide, work.input_types[i]);
  const CastRun write = cast_run(work.out_type, wide);

  for (Index first = begin; first < end; first += kBlock) {
    const Index count = std::min(kBlock, end - first);
    for (int i = 0; i < work.input_count; ++i) {
      operands[i] = read(work, i, wide, readers[i], first, count, blocks[i]);
    }
    T* to = nullptr;
    for (int i = 0; i < program.length; ++i) {
      const Instruction& step = program.instructions[i];
      const T *const a = operands[step.a], *const b = operands[step.b];
      operands[step.to] = to = blocks[step.to];
      with_function<T>(step.op, [=](auto compute) {
        // `to` may be an operand, but never a shifted one.
        CK_INDEPENDENT
        for (Index j = 0; j < count; ++j) to[j] = compute(a[j], b[j]);
      });
    }
    write(item_at(work.out, work.out_type, first), 1, to, 1, count);
  }
}

}  // namespace

void evaluate_general(const Elementwise& work) {
  with_wide_type(work.dtype, [&](auto type) {
    using T = decltype(type);
    for_each_piece(work.layout.count(work.layout.rank), kTaskItems,
                   [&](Index begin, Index end) { run<T>(work, begin, end); });
  });
}

}  // namespace ck::cpu

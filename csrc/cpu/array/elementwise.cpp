// Runs each instruction on a block of elements that stays in the first-level cache, so that a
// program of any length is one pass over memory.
#include <type_traits>

#include "cpu/array/general.h"
#include "cpu/array/walk.h"
#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

// A block of values, or one value that stands for all of them.
template <class T>
struct Operand {
  const T* data;
  bool scalar;
};

template <class T, class Compute>
void apply(Compute compute, Operand<T> a, Operand<T> b, Index count, T* out) {
  const T x = *a.data, y = *b.data;
  const auto each = [&](auto value_at) {
    // `out` may be an operand, but never a shifted one.
    CK_INDEPENDENT
    for (Index i = 0; i < count; ++i) out[i] = value_at(i);
  };
  if (a.scalar && b.scalar) return each([=](Index) { return compute(x, y); });
  if (a.scalar) return each([=](Index i) { return compute(x, b.data[i]); });
  if (b.scalar) return each([=](Index i) { return compute(a.data[i], y); });
  each([=](Index i) { return compute(a.data[i], b.data[i]); });
}

// Reads `count` elements of an input where they lie if it can, and else gathers them in `spare`.
template <class T>
Operand<Wide<T>> read(const Elementwise& work, int input, Index first, Index count,
                      Wide<T>* spare) {
  const T* const data = static_cast<const T*>(work.inputs[input]);
  Cursor cursor(work.layout, input, first);
  const Index step = cursor.step();
  if constexpr (std::is_same_v<T, Wide<T>>) {
    if (count <= cursor.left_in_row() && (step == 0 || step == 1)) {
      return {data + cursor.offset, step == 0};
    }
  }
  gather(data, cursor, count, spare);
  return {spare, false};
}

template <class T>
void run(const Elementwise& work, Index begin, Index end) {
  using W = Wide<T>;
  constexpr bool kNative = std::is_same_v<T, W>;
  constexpr Index kBlock = 2048 / sizeof(W);
  const Program& program = work.program;
  alignas(64) W slots[kMaxSlots][kBlock];
  W constants[kMaxConstants];
  Operand<W> operands[kMaxSlots + kMaxConstants];
  for (int i = 0; i < program.constant_count; ++i) {
    constants[i] = program.constant<T>(i);
    operands[kMaxSlots + i] = {&constants[i], true};
  }

  for (Index first = begin; first < end; first += kBlock) {
    const Index count = std::min(kBlock, end - first);
    T* const out = static_cast<T*>(work.out) + first;
    for (int i = 0; i < work.input_count; ++i) {
      operands[i] = kNative && is_flat(work.layout, i)
                        ? Operand<W>{static_cast<const W*>(work.inputs[i]) + first, false}
                        : read<T>(work, i, first, count, slots[i]);
    }
    W* to = nullptr;
    for (int i = 0; i < program.length; ++i) {
      const Instruction& step = program.instructions[i];
      to = kNative && i + 1 == program.length ? reinterpret_cast<W*>(out) : slots[step.to];
      with_operation(step.op, [&](auto compute) {
        apply(compute, operands[step.a], operands[step.b], count, to);
      });
      operands[step.to] = {to, false};
    }
    if constexpr (!kNative) {
      for (Index i = 0; i < count; ++i) out[i] = cast<T>(to[i]);
    }
  }
}

}  // namespace

void Cpu::evaluate(const Elementwise& work) {
  if (!work.plain) return evaluate_general(work);
  with_float_type(work.dtype, [&](auto type) {
    using T = decltype(type);
    for_each_piece(work.layout.count(work.layout.rank), 2 * kTaskItems,
                   [&](Index begin, Index end) { run<T>(work, begin, end); });
  });
}

}  // namespace ck::cpu

// An elementwise expression, as instructions that each backend interprets on many elements at once.
#pragma once

#include <cstdint>

#include "core/runtime/dtype.h"

namespace ck {

// Those up to `copy` are plain arithmetic. core/array/functions.h defines the others.
enum class Op : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  negative,
  relu,
  copy,
  absolute,
  maximum,
  minimum,
  less,
  less_equal,
  equal,
  not_equal,
  when,
  unless,
  power,
  exp,
  log,
  sqrt,
  tanh
};

// A GPU block keeps its slots in 48 KiB of shared memory, and a program is one kernel argument.
constexpr int kMaxInputs = 16, kMaxSlots = 24, kMaxConstants = 32, kMaxInstructions = 128;

// Operands below kMaxSlots are slots, and the rest are constants. A unary operation ignores `b`.
struct alignas(4) Instruction {
  Op op;
  std::uint8_t to, a, b;
};

// The inputs start in the first slots. The last instruction gives the result.
struct Program {
  const Instruction* instructions;
  int length;
  const double* constants;
  int constant_count;

  template <class T>
  Wide<T> constant(int index) const {
    return cast<Wide<T>>(constants[index]);
  }
};

template <Op kOp>
struct Operation {
  template <class T>
  CK_HOST_DEVICE T operator()(T a, T b) const {
    switch (kOp) {
      case Op::add:
        return a + b;
      case Op::subtract:
        return a - b;
      case Op::multiply:
        return a * b;
      case Op::divide:
        return a / b;
      case Op::negative:
        return -a;
      case Op::relu:
        return a <= 0 ? T{0} : a;  // NaN stays NaN.
      default:
        return a;
    }
  }
};

// Calls use(Operation<op>{}) for plain arithmetic, so that the choice is made outside of the loop
// over elements.
template <class Use>
CK_HOST_DEVICE void with_operation(Op op, const Use& use) {
  switch (op) {
    case Op::add:
      return use(Operation<Op::add>{});
    case Op::subtract:
      return use(Operation<Op::subtract>{});
    case Op::multiply:
      return use(Operation<Op::multiply>{});
    case Op::divide:
      return use(Operation<Op::divide>{});
    case Op::negative:
      return use(Operation<Op::negative>{});
    case Op::relu:
      return use(Operation<Op::relu>{});
    default:
      return use(Operation<Op::copy>{});
  }
}

}  // namespace ck

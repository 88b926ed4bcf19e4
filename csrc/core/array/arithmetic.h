// Arithmetic on arrays, with NumPy's meaning. Results are new, dense and in device memory.
#pragma once

#include <vector>

#include "core/array/array.h"

namespace ck {

struct Types {
  std::optional<DType> work;    // By default the inputs' common type, which must be a float.
  std::optional<DType> result;  // By default that of the work.
};

// Takes 1 to kMaxInputs inputs. As in NumPy, inputs that are transposed alike give a result that
// is too. With `overwrite`, the first input holds the result where that is safe.
Array evaluate(const Program& program, const Array* const* inputs, int count, Types types = {},
               bool overwrite = false);

// The same, written to the first input, which holds floats.
void update(const Program& program, const Array* const* inputs, int count);

// `axes` are distinct, and in range. Only a sum may be of nothing, and only floats have a `mean`.
// A position is along one axis.
Array reduce(const Array& array, const Dims& axes, Fold fold, bool mean);

// The result of a @ b, not yet computed. On the CPU, the Python package has NumPy fill it.
Array empty_product(const Array& a, const Array& b);

// Both are on a GPU.
Array matmul(const Array& a, const Array& b);

}  // namespace ck

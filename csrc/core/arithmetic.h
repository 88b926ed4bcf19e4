// Arithmetic on arrays, with NumPy's meaning. Results are new, contiguous and in device memory.
#pragma once

#include <vector>

#include "core/array.h"

namespace ck {

// Takes 1 to kMaxInputs inputs.
Array evaluate(const Program& program, const Array* const* inputs, int count);

// `axes` are distinct, and in range.
Array sum(const Array& array, const Dims& axes, bool mean);

// The result of a @ b, not yet computed. On the CPU, the Python package has NumPy fill it.
Array empty_product(const Array& a, const Array& b);

// Both are on a GPU.
Array matmul(const Array& a, const Array& b);

}  // namespace ck

// Copies between layouts, types, kinds of memory and devices.
#pragma once

#include "core/array/array.h"

namespace ck {

bool may_overlap(const Array& a, const Array& b);

// `from` is broadcast and converted, and may overlap `to`. A copy to or from the CPU device is
// over on return, and any other is queued.
void copy_into(const Array& to, const Array& from);

// A new contiguous array.
Array copy(const Array& array, Backend& backend, DType dtype, Memory memory = Memory::device);

// Each is the array itself if that will do.
Array as_type(const Array& array, DType dtype);
Array as_contiguous(const Array& array);

// One length may be -1. A view where the strides allow it.
Array reshape(const Array& array, Dims shape);

// `array` is contiguous, and `value` points to one element of its type.
void fill(const Array& array, const void* value);

// Whether reading the array in C order would use a small part of each cache line.
bool reads_across_rows(const Array& array);

}  // namespace ck

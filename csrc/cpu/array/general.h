// What the loops for plain arithmetic and for sums of floats leave over.
#pragma once

#include "core/runtime/backend.h"

namespace ck::cpu {

void evaluate_general(const Elementwise& work);
void fold(const Reduction& work);

}  // namespace ck::cpu

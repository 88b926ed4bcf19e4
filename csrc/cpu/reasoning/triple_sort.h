#pragma once

#include "core/reasoning/joins.h"

namespace ck::cpu {

// As Joiner::sort.
void sort_triples(Triple* triples, Index count, const std::vector<Digit>& digits, Triple* out);

}  // namespace ck::cpu

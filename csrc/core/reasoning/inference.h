#pragma once

#include "core/reasoning/rules.h"

namespace ck {

// `given`, and then what the rules add, in order. Both are contiguous (n, 3) int32 arrays on
// the host, with no negative term. Refuses a result of more than `max_triples`.
Array infer(Backend& backend, const Array& given, const std::vector<Rule>& rules,
            Index max_triples);

}  // namespace ck

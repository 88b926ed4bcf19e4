#pragma once

#include "core/rules.h"

namespace ck {

// The triples that the rules add to `given`, in order. Both are contiguous (n, 3) int32 arrays on
// the host, with no negative term. Refuses to let the two together pass `max_triples`.
Array infer(Backend& backend, const Array& given, const std::vector<Rule>& rules,
            Index max_triples);

}  // namespace ck

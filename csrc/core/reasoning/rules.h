// Rules over integer terms, and what can be told from their form.
#pragma once

#include <array>

#include "core/reasoning/joins.h"

namespace ck {

// A term, or a variable if it is negative.
using Pattern = std::array<std::int32_t, 3>;

struct Rule {
  Pattern head;
  std::vector<Pattern> body;  // One or two, which hold each of the head's variables.
};

// Makes `pattern` from a triple that matches `source`. A variable that this lacks becomes 0.
Shape shape_of(const Pattern& pattern, const Pattern& source);

// Picks the variables that the two share from a match of `own`, in an order that both agree on.
Picks key_of(const Pattern& own, const Pattern& other);

// False if no triple can match both.
bool may_overlap(const Pattern& a, const Pattern& b);

// Whether the rule moves a term of one pattern along the other, body[side], as in
// (x type B) <- (x type A), (A subClassOf B). Repeating such a rule follows whole paths, so that
// side has no need of the shortcuts that transitivity adds.
bool follows_paths(const Rule& rule, int side);

// Whether it is (x P z) <- (x P y), (y P z), for some term P.
bool is_transitive(const Rule& rule);

}  // namespace ck

#include "core/reasoning/rules.h"

namespace ck {
namespace {

int find_variable(const Pattern& pattern, std::int32_t variable) {
  const auto at = std::find(pattern.begin(), pattern.end(), variable);
  return variable >= 0 || at == pattern.end() ? kNowhere : static_cast<int>(at - pattern.begin());
}

bool is_step(const Pattern& pattern) {
  return pattern[0] < 0 && pattern[1] >= 0 && pattern[2] < 0 && pattern[0] != pattern[2];
}

}  // namespace

Shape shape_of(const Pattern& pattern, const Pattern& source) {
  const auto constant = [&](int at) { return static_cast<Term>(std::max(pattern[at], 0)); };
  const auto pick = [&](int at) { return find_variable(source, pattern[at]); };
  return {{constant(0), constant(1), constant(2)}, {pick(0), pick(1), pick(2)}};
}

Picks key_of(const Pattern& own, const Pattern& other) {
  Pattern shared{};
  int count = 0;
  for (const std::int32_t term : std::min(own, other)) {
    if (find_variable(std::max(own, other), term) != kNowhere) shared[count++] = term;
  }
  return shape_of(shared, own).picks;
}

bool may_overlap(const Pattern& a, const Pattern& b) {
  return std::equal(a.begin(), a.end(), b.begin(),
                    [](std::int32_t x, std::int32_t y) { return x < 0 || y < 0 || x == y; });
}

bool follows_paths(const Rule& rule, int side) {
  if (rule.body.size() != 2 || !is_step(rule.body[side])) return false;
  const Pattern &step = rule.body[side], &other = rule.body[1 - side];
  const auto moves = [&](std::int32_t from, std::int32_t to) {
    if (std::count(other.begin(), other.end(), from) != 1) return false;
    Pattern moved = other;
    moved[find_variable(other, from)] = to;
    return find_variable(other, to) == kNowhere && moved == rule.head;
  };
  return moves(step[0], step[2]) || moves(step[2], step[0]);
}

bool is_transitive(const Rule& rule) {
  if (rule.body.size() != 2 || !is_step(rule.head)) return false;
  const auto [x, p, z] = rule.head;
  const auto chains = [x = x, p = p, z = z](const Pattern& a, const Pattern& b) {
    return is_step(a) && is_step(b) && a == Pattern{x, p, b[0]} && b == Pattern{a[2], p, z};
  };
  return chains(rule.body[0], rule.body[1]) || chains(rule.body[1], rule.body[0]);
}

}  // namespace ck

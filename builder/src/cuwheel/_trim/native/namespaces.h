// The namespaces of a text, and which of them a lookup may search. Every answer errs on the side of
// more: nothing is hidden, and a using-directive holds before its own line too.
#pragma once

#include <vector>

#include "text.h"

using Space = uint32_t;  // An inline or unnamed namespace counts as its parent.
using Spaces = std::vector<Space>;
constexpr Space kGlobal = 0;

inline bool has(const Spaces& spaces, Space wanted) {
  for (Space space : spaces) {
    if (space == wanted) return true;
  }
  return false;
}

class Namespaces {
 public:
  explicit Namespaces(const Text& text) : text_(text), named_(text.word_count()) {}

  Space open(Space parent, Word name, bool is_inline);
  void add_alias(Space where, Word name, const Spaces& targets);
  void add_using(Space where, const Spaces& targets);

  Space count() const { return static_cast<Space>(all_.size()); }
  Word name(Space space) const { return all_[space].name; }
  Space outermost(Space space) const;
  bool is_std(Space space) const { return all_[outermost(space)].name == "std"_w; }
  // Adds those that an unqualified name is looked for in.
  void add_visible(Space from, Spaces& to) const;
  // Adds those that a name which `space` qualifies is looked for in.
  void add_inside(Space space, Spaces& to) const;
  // The namespaces that `name` may mean, if it is looked for in `searched`.
  Spaces find(const Spaces& searched, Word name) const;
  // What a name that follows `name::` is looked for in.
  Spaces enter(const Spaces& searched, Word name) const;
  // The namespaces that the possibly qualified name at `at` may mean.
  Spaces resolve(Spaces searched, Index at) const;

 private:
  struct Namespace {
    Space parent;
    Word name;
    Spaces used;
  };
  struct Name {
    Space where, target;
    bool is_alias;
  };

  const Text& text_;
  std::vector<Namespace> all_{{kGlobal, 0, {}}};
  std::vector<std::vector<Name>> named_;
};

// The parameters, variables and members that hide a namespace's names inside a function. It knows
// only those that are beyond doubt.
#pragma once

#include "outline.h"

class Locals {
 public:
  explicit Locals(const Outline& outline) : outline_(outline), text_(outline.text) {}

  void enter(Id id);
  // Each token in turn, apart from the rest of a qualified name.
  void pass(Index at);
  // Whether the unqualified name at `at` is one of them.
  bool hide(Index at) const;

 private:
  struct Local {
    Word name;
    Index from, to;
  };

  const Outline& outline_;
  const Text& text_;
  const Unit* unit_ = nullptr;
  bool is_active_ = false;
  std::vector<Local> locals_;
  std::vector<Index> brackets_;
};

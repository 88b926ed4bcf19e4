// What the names in a unit may refer to.
#pragma once

#include "locals.h"

class Mentions {
 public:
  explicit Mentions(const Outline& outline);

 protected:
  ~Mentions() = default;

  // Reports those in the unit, apart from its members and the name that it declares.
  void scan(Id id);

  virtual void on_entity(Id entity, Index at) = 0;
  // Argument-dependent lookup may find it in any namespace.
  virtual void on_call(Word name, Index at) = 0;

  const Outline& outline_;
  const Text& text_;

 private:
  void scan_tokens(Index at, Index end);
  void note_namespace(Index at);
  void scan_simple_name(Index at, Index before);
  Index scan_qualified_name(Index at, Index before);
  bool look_up(const Spaces& searched, Index at);
  void note_member(Index at, bool is_use);

  const Unit* unit_ = nullptr;
  Index declared_ = 0;
  Locals locals_;
  Spaces visible_, global_;
  struct Alias {
    Word name;
    Space target;
  };
  std::vector<Alias> aliases_;       // Of namespaces, inside functions.
  std::vector<char> is_inner_type_;  // By name: a class, a function or a template may declare it.
};

// A specialisation for a class, or an overload that only that class can match, matches nothing in a
// program that lacks the class. Without this, operators alone would bring in most of a library.
#pragma once

#include "outline.h"

class Patterns {
 public:
  explicit Patterns(const Outline& outline);

  // Adds the classes and enumerations that must all be in the program for `unit` to match.
  void add_required(const Unit& unit, Ids& to) const;

 private:
  bool converts_to_parameter(Index head, Index head_end, Index name) const;
  void note_conversions(const Unit& member);
  Id in_argument(const Unit& unit, Index at) const;
  Id in_parameter(const Unit& unit, Index at) const;
  bool assigns(const Unit& unit) const;
  bool is_deduced_from(const Unit& unit, const QualifiedName& type) const;
  bool may_take_braces(const Unit& unit, const QualifiedName& type, Word parameter) const;
  Id type_named(const Unit& unit, const QualifiedName& name) const;

  const Outline& outline_;
  const Text& text_;
  std::vector<char> takes_arguments_;  // By name: somewhere, `<` follows it.
  std::vector<char> accepts_others_;   // By entity: it may have a converting constructor.
  bool has_wildcard_ = false;          // A class of the project's converts to any type.
};

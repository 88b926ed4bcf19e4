// When a library's declaration is needed.
#pragma once

#include "patterns.h"

class Rules {
 public:
  explicit Rules(const Outline& outline);

  // Whether it has an effect, or may have, even if nothing names it.
  bool always_stays(const Unit& unit) const;
  // Otherwise it stays once its class does, and all of these have been mentioned. Ask in the order
  // of the text.
  Ids conditions(Unit& unit);
  // Whether it is an ordinary host function, whose body means nothing to device code.
  bool is_plain_host_function(const Unit& unit) const;

 private:
  void note_c_struct(const Unit& unit);
  void note_device_functions(const Unit& unit);
  bool is_table(const Unit& unit) const;
  Ids subjects(const Unit& assertion) const;
  bool declares_function(const Unit& unit) const;
  bool is_parameter(const Unit& unit, Index at) const;
  void keep_hiding(Unit& unit, Ids& needed);

  const Outline& outline_;
  const Text& text_;
  Patterns patterns_;
  std::vector<char> is_type_, is_value_, is_c_struct_;  // By name, in any namespace.
  // By name, as a using-declaration may lead there: explicitly, which defines all its members.
  std::vector<char> is_instantiated_;
  std::vector<char> may_be_for_device_;  // By name.
  std::vector<char> is_object_;          // By entity: more than functions or an array.
  std::vector<Ids> hidden_;              // By entity: the operators dealt with.
};

// Whether it defines a friend function whose parameters do not name the class.
bool defines_stranger(const Outline& outline, const Unit& unit);

// Whether a member that is not understood in full may define a static variable.
bool may_hold_variable(const Text& text, const Unit& unit);

// The units whose mere presence instantiates something that has an effect: a kernel, a device
// variable, or a variable whose initialiser runs.
Ids find_instantiators(const Outline& outline);

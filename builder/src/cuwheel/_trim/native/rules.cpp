#include "rules.h"

bool defines_stranger(const Outline& outline, const Unit& unit) {
  if (!unit.is_friend || unit.kind != Unit::kFunction || !unit.body) return false;
  const Text& text = outline.text;
  const Word owner = text[outline.units[unit.parent].name.last];
  return !text.holds(unit.parameters, text.after(unit.parameters), owner);
}

bool may_hold_variable(const Text& text, const Unit& unit) {
  return (unit.kind == Unit::kUnknown || unit.kind == Unit::kOther) &&
         text.holds(unit.begin, unit.end, "inline"_w) &&
         text.holds(unit.begin, unit.end, "static"_w);
}

Rules::Rules(const Outline& outline)
    : outline_(outline),
      text_(outline.text),
      patterns_(outline),
      is_type_(text_.word_count()),
      is_value_(text_.word_count()),
      is_c_struct_(text_.word_count()),
      is_instantiated_(text_.word_count()),
      may_be_for_device_(text_.word_count()),
      is_object_(outline.entities.size()),
      hidden_(outline.entities.size()) {
  for (const Unit& unit : outline.units) {
    if (unit.parent) continue;
    const Word name = text_[unit.name.last];
    is_type_[name] |= unit.kind >= Unit::kClass && unit.kind <= Unit::kAlias;
    is_value_[name] |= unit.kind >= Unit::kFunction && unit.kind != Unit::kGuide && !unit.is_member;
    const bool is_enum = text_.holds(unit.begin, unit.begin + 2, "enum"_w);
    if (is_enum && !is_class_key(text_[unit.begin + 1])) {
      for (Index at = unit.begin; at < unit.end; ++at) {
        is_value_[text_[at + 1]] |= text_[at] == "{"_w || text_[at] == ","_w;
      }
    }
    if (unit.is_c) note_c_struct(unit);
    if (unit.is_instantiation && !unit.is_extern && unit.kind == Unit::kClass) {
      is_instantiated_[name] = is_instantiated_[outline.entities[unit.entity].name] = 1;
    }
  }
  for (const Unit& unit : outline.units) {
    const bool is_function = unit.kind == Unit::kFunction && (unit.body || declares_function(unit));
    const bool is_array = unit.kind == Unit::kVariable && text_[unit.name.end] == "["_w;
    is_object_[unit.entity] |= !is_function && !is_array;
    note_device_functions(unit);
  }
}

// Friends, and declarations that are not understood, have no entity to hold their execution space.
void Rules::note_device_functions(const Unit& unit) {
  if (unit.is_friend && unit.is_device && !unit.body) may_be_for_device_[text_[unit.name.last]] = 1;
  if (unit.kind != Unit::kUnknown) return;
  bool has_attribute = false;
  for (Index at = unit.begin; at < unit.end; ++at) {
    has_attribute |= is_attribute(text_[at]) && text_[at + 3] == "device"_w;
    if (has_attribute && text_[at + 1] == "("_w) may_be_for_device_[text_[at]] = 1;
  }
}

void Rules::note_c_struct(const Unit& unit) {
  const bool is_typedef = text_[unit.begin] == "typedef"_w && text_[unit.end - 3] == "}"_w;
  if (!is_typedef && !(unit.kind == Unit::kClass && unit.body)) return;
  const Word name = text_[is_typedef ? unit.end - 2 : unit.name.last];
  for (Index at = unit.begin; at < unit.end; ++at) {
    const Word word = text_[at];
    if (word == "("_w || word == "<"_w || between<":"_w, "="_w>(word)) return;
  }
  is_c_struct_[name] = 1;
}

bool Rules::always_stays(const Unit& unit) const {
  if (unit.origin == Origin::kProject || unit.is_pinned) return true;
  const bool is_variable = unit.kind == Unit::kVariable;
  if (unit.parent) {
    if (unit.is_templated) return false;
    // A declaration outside the class may be what others see of that friend.
    if (defines_stranger(outline_, unit)) return true;
    if (may_hold_variable(text_, unit)) return true;
    return is_variable && unit.is_inline && !unit.is_constexpr;
  }
  if (!unit.entity) return text_[unit.begin] != "static_assert"_w || subjects(unit).empty();
  // nvcc's own generated code uses these.
  if (unit.origin == Origin::kPrelude && unit.space == kGlobal) return true;
  if (unit.is_instantiation) return !unit.is_extern;
  if (unit.is_template) return false;
  if (is_variable) {
    if (unit.is_device || unit.is_member) return true;
    if (unit.is_extern) return unit.initialiser;
    return unit.is_constexpr ? outline_.entities[unit.entity].is_extern : !is_table(unit);
  }
  if (unit.kind != Unit::kFunction) return false;
  if (unit.is_kernel) return true;
  if (!unit.body && !unit.initialiser) {
    return !declares_function(unit) && (!unit.is_constexpr || unit.is_device || unit.is_extern);
  }
  return !unit.is_inline && !unit.is_static && text_[unit.initialiser + 1] != "delete"_w;
}

// A static C struct of numbers and addresses, such as a PyMethodDef, runs no code. One of
// pybind11's would bring most of that library into every CUDA source.
bool Rules::is_table(const Unit& unit) const {
  if (text_[unit.begin] != "static"_w || unit.name.first != unit.begin + 2) return false;
  if (!is_c_struct_[text_[unit.begin + 1]] || !unit.initialiser) return false;
  for (Index at = unit.initialiser + 1; at && at < unit.end;) {
    QualifiedName name;
    if (text_[at] == "reinterpret_cast"_w) {
      at = skip_angles(text_, at + 1);
    } else if (text_[at] == "sizeof"_w) {
      at = text_.after(at + 1);
    } else if (is_name(text_[at])) {
      at = read_name(text_, at, name);
      const Id id = at ? outline_.only_meaning(unit, name) : 0;
      if (!id || is_object_[id] || is_opening(text_[at]) || name.has_arguments) return false;
    } else if (text_[at] > ";"_w && text_[at] != "nullptr"_w) {
      return false;
    } else if (++at == unit.end) {
      return true;
    }
  }
  return false;
}

// `Logger log(name);` defines a variable.
bool Rules::declares_function(const Unit& unit) const {
  if (unit.is_special || text_[unit.name.first - 1] == "void"_w) return true;
  if (text_[unit.parameters + 1] == ")"_w) return true;
  for (Index at = unit.parameters + 1; at; at = next_item(text_, at)) {
    if (is_parameter(unit, at)) return true;
  }
  return false;
}

// Whether it cannot be an expression.
bool Rules::is_parameter(const Unit& unit, Index at) const {
  if (is_qualifier(text_[at]) || is_class_key(text_[at]) || text_[at] == "..."_w) return true;
  if (is_builtin_type(text_[at])) return !is_opening(text_[at + 1]);
  QualifiedName name;
  at = read_name(text_, at, name);
  if (!at) return false;
  if (is_qualifier(text_[at]) || (is_name(text_[at]) && !name.has_arguments)) return true;
  const Index type_end = at;
  while (between<"*"_w, "&&"_w>(text_[at])) ++at;
  if (at > type_end && (text_[at] == ","_w || text_[at] == ")"_w)) return true;
  // `a * b` is a product, and `a < b > c` a comparison, unless `a` is a type.
  if (!is_name(text_[at]) && text_[at] != ","_w && text_[at] != ")"_w) return false;
  if (name.is_qualified && !outline_.only_meaning(unit, name)) return false;
  return is_type_[text_[name.last]] && !is_value_[text_[name.last]];
}

// An assertion about something that the program lacks is idle.
Ids Rules::subjects(const Unit& assertion) const {
  Ids found;
  for (Index at = assertion.begin; at < assertion.end; ++at) {
    if (!is_name(text_[at]) || between<"::"_w, "->"_w>(text_[at - 1])) continue;
    QualifiedName name{at, at};
    for (; is_name(text_[name.last]); name.last += 2) {
      const Id id = outline_.only_meaning(assertion, name);
      if (id && !outline_.namespaces.is_std(outline_.entities[id].space)) found.push_back(id);
      if (id || text_[name.last + 1] != "::"_w) break;
    }
  }
  return found;
}

Ids Rules::conditions(Unit& unit) {
  if (!unit.parent && text_[unit.begin] == "static_assert"_w) return subjects(unit);
  Ids needed;
  if (!unit.parent) needed.push_back(unit.entity);
  if (!unit.is_member) {
    patterns_.add_required(unit, needed);
    if (unit.kind == Unit::kFunction && !unit.name.has_arguments) keep_hiding(unit, needed);
  } else if (unit.is_friend) {
    // Friendship with another namespace's class is idle if that is gone.
    const bool is_class = unit.kind == Unit::kOther && unit.name.is_qualified;
    const Id id = is_class ? outline_.only_meaning(unit, unit.name) : 0;
    if (outline_.entities[id].is_type) needed.push_back(id);
  } else if (unit.member && !unit.is_special && !unit.is_virtual) {
    // An overrider without `override` is mentioned by the function that it overrides.
    const bool is_whole = !unit.entity || is_instantiated_[outline_.entities[unit.entity].name];
    // `const X X::zero(0);` defines a static member.
    const bool may_be_variable = !unit.parent && !unit.body && !unit.initialiser &&
                                 (unit.is_template || unit.head_end == unit.begin);
    if (!is_whole && !may_be_variable) needed.push_back(unit.member);
  }
  return needed;
}

// A function hides those of its name in outer namespaces, even where it does not match. So the
// first stays, or else leaves a stand-in.
void Rules::keep_hiding(Unit& unit, Ids& needed) {
  uint32_t spelling = 0;
  if (unit.is_special) {
    for (Index at = unit.name.last + 1; at < unit.parameters; ++at) {
      const Token& token = text_.tokens[at];
      for (uint32_t i = 0; i < token.size; ++i)
        spelling = spelling << 8 | text_.data[token.offset + i];
    }
  }
  if (has(hidden_[unit.entity], spelling)) return;
  // A template must also remain so that the name stands for an overload set.
  if (needed.size() == 1 && !unit.is_special && !unit.is_template) return;
  hidden_[unit.entity].push_back(spelling);
  if (needed.size() == 1) return;
  const Word symbol = text_[unit.name.last + 1];
  const bool is_binary = unit.is_special && next_item(text_, unit.parameters + 1) &&
                         symbol != "new"_w && symbol != "delete"_w && symbol != "<string>"_w &&
                         spelling != ('+' << 8 | '+') && spelling != ('-' << 8 | '-');
  unit.leaves_stand_in = is_binary && !unit.name.is_qualified && !unit.is_c;
  if (!unit.leaves_stand_in) needed.resize(1);
}

bool Rules::is_plain_host_function(const Unit& unit) const {
  if (unit.kind != Unit::kFunction || !unit.body || unit.origin != Origin::kLibrary) return false;
  if (unit.is_templated || unit.is_constexpr || unit.is_deduced || unit.is_pinned) return false;
  if (unit.is_device || unit.is_kernel || !unit.entity || unit.is_friend) return false;
  if (text_.holds(unit.parameters, text_.after(unit.parameters), "auto"_w)) return false;
  if (!unit.parent && may_be_for_device_[text_[unit.name.last]]) return false;
  return unit.parent || !outline_.entities[unit.is_member ? unit.member : unit.entity].is_device;
}

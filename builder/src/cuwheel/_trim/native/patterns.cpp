#include "patterns.h"

#include <string.h>

Patterns::Patterns(const Outline& outline)
    : outline_(outline),
      text_(outline.text),
      takes_arguments_(text_.word_count()),
      accepts_others_(outline.entities.size()) {
  for (Index at = 1; at < text_.end; ++at) {
    if (text_[at + 1] == "<"_w) takes_arguments_[text_[at]] = 1;
  }
  for (const Unit& unit : outline.units) {
    if (unit.parent && !unit.is_friend) note_conversions(unit);
    if (unit.kind != Unit::kUnknown || unit.origin != Origin::kProject) continue;
    // It may hold a class, as in `struct { template <class T> operator T(); } anything;`.
    for (Index at = unit.begin; at < unit.end; ++at) {
      has_wildcard_ |= text_[at] == "operator"_w && converts_to_parameter(unit.begin, at, at);
    }
  }
}

bool Patterns::converts_to_parameter(Index head, Index head_end, Index name) const {
  const Word target = text_[name + 1 + is_qualifier(text_[name + 1])];
  return is_name(target) && text_.holds(head, head_end, target);
}

void Patterns::note_conversions(const Unit& member) {
  if (member.kind == Unit::kUnknown || member.kind == Unit::kUsing) {
    accepts_others_[member.entity] = 1;
    has_wildcard_ |= text_[member.begin] == "template"_w && member.origin == Origin::kProject;
  }
  if (member.kind != Unit::kFunction || !member.is_special || member.name.is_destructor) return;
  const Index name = member.name.last;
  for (Index at = member.head_end; at < name; ++at) {
    if (text_[at] == "explicit"_w && text_[at + 1] != "("_w) return;
  }
  if (text_[name] == "operator"_w) {
    // The libraries have some too, for numbers and tags, which are no operands of others'
    // operators.
    const bool is_open = member.origin == Origin::kProject;
    has_wildcard_ |= is_open && converts_to_parameter(member.begin, member.head_end, name);
    return;
  }
  const Index first = member.parameters + 1, second = next_item(text_, first);
  const Index end = text_.after(member.parameters), type = first + is_qualifier(text_[first]);
  const bool copies = text_[type] == text_[name] && between<"&"_w, "&&"_w>(text_[type + 1]);
  if (text_[first] == ")"_w || copies) return;
  const Index third = second ? next_item(text_, second) : 0, second_end = third ? third : end;
  if (!second || text_.holds(second, second_end, "="_w) || text_.holds(second, end, "..."_w)) {
    accepts_others_[member.entity] = 1;
  }
}

void Patterns::add_required(const Unit& unit, Ids& to) const {
  if (unit.kind == Unit::kUsing) return;
  const bool is_overload = unit.kind == Unit::kFunction && !unit.name.has_arguments;
  if (!is_overload && !unit.name.has_arguments) return;
  // A function's explicit specialisation may be for what it deduces, without naming the class.
  if (is_overload && !unit.is_template && unit.head_end > unit.begin) return;
  for (Index at = is_overload ? unit.parameters + 1 : unit.name.last + 2; at;
       at = next_item(text_, at)) {
    if (const Id id = is_overload ? in_parameter(unit, at) : in_argument(unit, at))
      to.push_back(id);
  }
}

Id Patterns::in_argument(const Unit& unit, Index at) const {
  while (is_qualifier(text_[at])) ++at;
  QualifiedName name;
  at = read_name(text_, at, name);
  while (is_qualifier(text_[at]) || between<"*"_w, "&&"_w>(text_[at])) ++at;
  return between<">"_w, ","_w>(text_[at]) ? type_named(unit, name) : 0;
}

Id Patterns::in_parameter(const Unit& unit, Index at) const {
  const Index start = at;
  while (is_qualifier(text_[at])) ++at;
  QualifiedName name;
  at = read_name(text_, at, name);
  const bool binds_only_itself = start == name.first && text_[at] == "&"_w;
  while (is_qualifier(text_[at]) || between<"&"_w, "&&"_w>(text_[at])) ++at;
  if (is_name(text_[at])) ++at;
  const Id type = text_[at] == ","_w || text_[at] == ")"_w ? type_named(unit, name) : 0;
  if (!type) return 0;
  if (is_deduced_from(unit, name)) {
    // Unless the template's arguments are given, in which case it is like any other parameter.
    if (unit.is_special || !takes_arguments_[text_[unit.name.last]]) return type;
  } else if (!unit.is_special) {
    return 0;  // Its address may be taken.
  }
  const bool may_be_list = !unit.is_special || (start > unit.parameters + 1 && assigns(unit));
  const bool is_closed = binds_only_itself || (!may_be_list && !accepts_others_[type]);
  return is_closed && !has_wildcard_ ? type : 0;
}

// Only the right operand of these, such as `+=`, can be a list in braces.
bool Patterns::assigns(const Unit& unit) const {
  const Token &first = text_.tokens[unit.name.last + 1], &last = text_.tokens[unit.parameters - 1];
  const char* symbol = text_.data + first.offset;
  const uint32_t size = last.offset + last.size - first.offset;
  return symbol[size - 1] == '=' && (size > 2 || !strchr("<>=!", *symbol));
}

// As from X<T> or X<T, 1>, where T has no default.
bool Patterns::is_deduced_from(const Unit& unit, const QualifiedName& type) const {
  if (!unit.is_template || !type.has_arguments) return false;
  for (Index argument = type.last + 2; argument; argument = next_item(text_, argument)) {
    const Word next = text_[argument + 1];
    if (!is_name(text_[argument]) || !(between<">"_w, ","_w>(next) || next == "..."_w)) continue;
    for (Index at = unit.begin + 2; at; at = next_item(text_, at)) {
      const Index name = text_[at + 1] == "..."_w ? at + 2 : at + 1;
      if (text_[name] != text_[argument] || !between<">"_w, ","_w>(text_[name + 1])) continue;
      if (!may_take_braces(unit, type, text_[name])) return true;
    }
  }
  return false;
}

// A list in braces matches X<T> if another argument gives T.
bool Patterns::may_take_braces(const Unit& unit, const QualifiedName& type, Word parameter) const {
  if (unit.is_special && !assigns(unit)) return false;
  const Index end = text_.after(unit.parameters);
  for (Index at = unit.parameters + 1; at; at = next_item(text_, at)) {
    const Index next = next_item(text_, at) ? next_item(text_, at) : end;
    if (text_.holds(at, next, text_[type.last])) continue;
    for (Index i = at; i < next; ++i) {
      if (text_[i] == parameter && text_[i + 1] != "::"_w) return true;
    }
  }
  return false;
}

Id Patterns::type_named(const Unit& unit, const QualifiedName& name) const {
  // A parameter of the template may hide it.
  for (Index at = unit.begin; at < unit.head_end; ++at) {
    if (text_[at] == text_[name.first] && text_[at + 1] != "::"_w) return 0;
  }
  const Id id = outline_.only_meaning(unit, name);
  return id && outline_.entities[id].is_type && !outline_.entities[id].is_other ? id : 0;
}

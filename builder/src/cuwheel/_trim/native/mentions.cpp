#include "mentions.h"

Mentions::Mentions(const Outline& outline)
    : outline_(outline), text_(outline.text), locals_(outline), is_inner_type_(text_.word_count()) {
  outline.namespaces.add_inside(kGlobal, global_);
  for (Index at = 1; at < text_.end; ++at) {
    const Word before = text_[at - 1], next = text_[at + 1];
    if (!is_name(text_[at]) || next == "::"_w || next == "("_w) continue;
    const bool may_end_typedef = (next == ";"_w || next == ","_w) && before != "namespace"_w &&
                                 before != "::"_w && before != "="_w;
    is_inner_type_[text_[at]] |= may_end_typedef || is_class_key(before) || before == "using"_w ||
                                 before == "typename"_w || before == "enum"_w ||
                                 before == "..."_w || (is_name(before) && next != "{"_w);
  }
  for (const Unit& unit : outline.units) {
    if (unit.parent && unit.kind == Unit::kClass) is_inner_type_[text_[unit.name.last]] = 1;
  }
}

void Mentions::scan(Id id) {
  const Unit& unit = *(unit_ = &outline_.units[id]);
  const Namespaces& namespaces = outline_.namespaces;
  const bool is_known = unit.kind != Unit::kUsing && unit.kind != Unit::kOther && !unit.is_friend;
  declared_ = is_known && unit.entity ? unit.name.last : 0;
  locals_.enter(id);
  visible_.clear();
  aliases_.clear();
  namespaces.add_visible(unit.space, visible_);
  namespaces.add_visible(unit.home, visible_);
  // Through a using-declaration, as in `template <> struct api::Trait<int>`.
  const bool is_elsewhere = unit.entity && !outline_.entities[unit.entity].is_declared &&
                            unit.kind != Unit::kUsing && !unit.is_instantiation;
  if (is_elsewhere || (unit.is_member && !unit.entity && !unit.is_instantiation)) {
    // Its namespace is not known.
    for (Space space = 0; space < namespaces.count(); ++space) visible_.push_back(space);
  }
  // Any expression may use an operator.
  for (Id entity : outline_.named["operator"_w]) {
    if (has(visible_, outline_.entities[entity].space)) on_entity(entity, 0);
  }
  Index at = unit.begin;
  for (Id member = id + 1; member < unit.members_end; member = outline_.units[member].members_end) {
    scan_tokens(at, outline_.units[member].begin);
    at = outline_.units[member].end;
  }
  scan_tokens(at, unit.loses_body ? unit.body : unit.end);
}

void Mentions::scan_tokens(Index at, Index end) {
  for (; at < end; ++at) {
    const Word word = text_[at];
    locals_.pass(at);
    if (word == "namespace"_w) note_namespace(at);
    if (!is_name(word) && word != "operator"_w) continue;
    const Index before = at - 1 - (text_[at - 1] == "template"_w);
    if (text_[at + 1] == "::"_w) {
      at = scan_qualified_name(at, before);
    } else if (at != declared_) {
      scan_simple_name(at, before);
    }
  }
}

// A using-directive or an alias, inside a function.
void Mentions::note_namespace(Index at) {
  const Namespaces& namespaces = outline_.namespaces;
  const bool is_alias = text_[at + 2] == "="_w;
  Spaces targets = namespaces.resolve(visible_, at + (is_alias ? 3 : 1));
  if (targets.empty() || !aliases_.empty()) {
    // It may go through another alias in this function.
    for (Space space = 0; space < namespaces.count(); ++space) targets.push_back(space);
  }
  for (Space target : targets) {
    if (is_alias) {
      aliases_.push_back({text_[at + 1], target});
    } else {
      namespaces.add_inside(target, visible_);
    }
  }
  for (Id entity : outline_.named["operator"_w]) {
    if (has(visible_, outline_.entities[entity].space)) on_entity(entity, 0);
  }
}

void Mentions::scan_simple_name(Index at, Index before) {
  const Word next = text_[at + 1], sign = text_[before];
  const bool is_launch = next == "<punctuation>"_w && text_[at + 2] == "<"_w;
  const bool is_call = next == "("_w || next == "<"_w || is_launch || text_[at] == "operator"_w;
  const bool is_wrapped = next == ")"_w && text_[at + 2] == "("_w;
  note_member(at, is_call || is_wrapped || sign == "."_w || sign == "->"_w || sign == "::"_w);
  // After a bracket, an arrow may also start a return type.
  const Word object = text_[before - (before > 0)];
  if (sign == "."_w || (sign == "->"_w && (is_name(object) || object == "this"_w))) return;
  // A built-in takes the attributes and the symbol of the C library's function.
  const Word plain = text_.behind_builtin(text_[at]);
  if (const Id id = plain ? outline_.find(kGlobal, plain) : 0) on_entity(id, at);
  if (sign == "::"_w) {
    look_up(global_, at);
  } else if (!locals_.hide(at)) {
    look_up(visible_, at);
    if (is_call) on_call(text_[at], at);
  }
}

// Returns the last token that it has dealt with.
Index Mentions::scan_qualified_name(Index at, Index before) {
  const Namespaces& namespaces = outline_.namespaces;
  // `X<T>::a::b` cannot be told from `x > ::a::b`.
  const Word start = text_[before] == "::"_w ? text_[before - 1] : 0;
  bool may_be_class = start == ">"_w || start == ")"_w;
  Spaces searched = text_[before] == "::"_w ? global_ : visible_;
  for (bool is_first = true; text_[at + 1] == "::"_w; is_first = false) {
    may_be_class |= look_up(searched, at) || (is_first && is_inner_type_[text_[at]]);
    Spaces inside = namespaces.enter(searched, text_[at]);
    for (const Alias& alias : aliases_) {
      if (is_first && alias.name == text_[at]) namespaces.add_inside(alias.target, inside);
    }
    at += text_[at + 2] == "template"_w ? 3 : 2;
    if (text_[at] == "~"_w) {
      look_up(inside, at + 1);
      look_up(searched, at + 1);
      return at;
    }
    if (!is_name(text_[at]) && text_[at] != "operator"_w) return at - 1;
    // It is a class, or else a keyword that we do not know.
    may_be_class |= inside.empty();
    searched = inside.empty() ? global_ : inside;
    // What is not understood may be a definition, whose names are looked up there.
    if (unit_->kind == Unit::kUnknown && !unit_->parent) {
      for (Space space : inside) namespaces.add_visible(space, visible_);
    }
  }
  if (at != declared_) {
    look_up(searched, at);
    if (may_be_class) note_member(at, true);
  }
  return at;
}

bool Mentions::look_up(const Spaces& searched, Index at) {
  // These may be the first to declare what the text defines later.
  const bool may_declare = unit_->kind == Unit::kUnknown || unit_->kind == Unit::kOther ||
                           unit_->is_friend || is_class_key(text_[at - 1]) ||
                           text_[at - 1] == ")"_w;
  bool has_found = false;
  for (Id id : outline_.named[text_[at]]) {
    const Entity& entity = outline_.entities[id];
    if (text_[at + 1] == "::"_w && !entity.has_members) continue;
    if ((entity.first < at || may_declare) && has(searched, entity.space)) {
      on_entity(id, at);
      has_found = true;
    }
  }
  return has_found;
}

void Mentions::note_member(Index at, bool is_use) {
  const Id id = outline_.find(kMembers, text_[at]);
  if (id && (is_use || outline_.entities[id].is_static)) on_entity(id, at);
}

#include "outline.h"

Outline::Outline(const Text& text) : text(text), namespaces(text), named(text.word_count()) {
  for (const Directive& directive : text.directives) {
    if (directive.kind == Directive::kUnknown) unknown_pragmas_.push_back(directive.next);
  }
  read_namespace_body(1, text.end, kGlobal, false);
}

Id Outline::find(Space space, Word name) const {
  for (Id id : named[name]) {
    if (entities[id].space == space) return id;
  }
  return 0;
}

Id Outline::entity(Space space, Word name) {
  if (const Id id = find(space, name)) return id;
  named[name].push_back(static_cast<Id>(entities.size()));
  entities.push_back({space, name, reading_});
  return named[name].back();
}

Spaces Outline::visible(Space space) const {
  Spaces spaces;
  namespaces.add_visible(space, spaces);
  return spaces;
}

Id Outline::only_meaning(const Unit& unit, const QualifiedName& name) const {
  Index at = name.first;
  Spaces searched;
  if (text[at] == "::"_w) {
    namespaces.add_inside(kGlobal, searched);
    ++at;
  } else {
    namespaces.add_visible(unit.space, searched);
    namespaces.add_visible(unit.home, searched);
  }
  for (; at < name.last; at += 2) {
    if (text[at + 1] != "::"_w) return 0;
    searched = namespaces.enter(searched, text[at]);
  }
  Id found = 0;
  for (Id id : named[text[name.last]]) {
    if (entities[id].first > name.last || !has(searched, entities[id].space)) continue;
    if (found) return 0;
    found = id;
  }
  return found;
}

void Outline::read_namespace_body(Index at, Index limit, Space space, bool is_c) {
  while (at < limit) {
    const bool has_linkage = text[at] == "extern"_w && text[at + 1] == "<string>"_w;
    const bool says_c = has_linkage && text.data[text.tokens[at + 1].offset + 2] == '"';
    if (text[at] == ";"_w) {
      ++at;
    } else if (has_linkage && text[at + 2] == "{"_w) {
      read_namespace_body(at + 3, text.tokens[at + 2].partner, space, says_c);
      at = text.after(at + 2);
    } else if (text[at] == "using"_w && text[at + 1] == "namespace"_w) {
      const Spaces used = namespaces.resolve(visible(space), at + 2);
      if (used.empty()) give_up("a using-directive names no namespace");
      namespaces.add_using(space, used);
      while (at < limit && text[at] != ";"_w) ++at;
    } else if (text[at + (text[at] == "inline"_w)] == "namespace"_w) {
      at = read_namespace(at, space);
    } else {
      at = add_unit(at, limit, space, 0, has_linkage ? says_c : is_c);
    }
  }
}

Index Outline::read_namespace(Index at, Space space) {
  bool is_inline = text[at] == "inline"_w;
  at = skip_annotations(text, at + is_inline + 1);
  if (text[at + 1] == "="_w) {
    const Spaces targets = namespaces.resolve(visible(space), at + 2);
    if (targets.empty()) give_up("an alias names no namespace");
    namespaces.add_alias(space, text[at], targets);
    while (at < text.end && text[at] != ";"_w) ++at;
    return at;
  }
  while (is_name(text[at])) {
    space = namespaces.open(space, text[at], is_inline);
    if (text[++at] != "::"_w) break;
    is_inline = text[++at] == "inline"_w;
    at += is_inline;
  }
  at = skip_annotations(text, at);
  if (text[at] != "{"_w) give_up("a namespace has no body");
  read_namespace_body(at + 1, text.tokens[at].partner, space, false);
  return text.after(at);
}

Index Outline::add_unit(Index at, Index limit, Space space, Id parent, bool is_c) {
  const auto id = static_cast<Id>(units.size());
  reading_ = at;
  Unit unit{read_declaration(text, at, limit, parent ? text[units[parent].name.last] : 0)};
  unit.space = space;
  unit.home = parent ? units[parent].home : space;
  unit.parent = parent;
  unit.is_c = is_c;
  unit.is_member = parent;
  unit.is_templated = unit.is_template || units[parent].is_templated;
  unit.origin = text.tokens[at].origin;
  for (Index pragma : unknown_pragmas_) unit.is_pinned |= pragma >= at && pragma < unit.end;
  for (Index i = at, attribute_end = 0; i < unit.end; ++i) {
    if (text.tokens[i].origin == Origin::kProject) unit.origin = Origin::kProject;
    if (is_attribute(text[i])) attribute_end = text.after(i + 1);
    if (text[i] == "["_w && text[i + 1] == "["_w) attribute_end = text.after(i);
    unit.is_pinned |= i < attribute_end && forces_emission(text[i]);
  }
  name_unit(unit);
  units.push_back(unit);
  if (!parent) add_extras(id);
  if (unit.kind == Unit::kClass && unit.body) add_members(id);
  units[id].members_end = static_cast<Id>(units.size());
  return unit.end;
}

void Outline::add_members(Id id) {
  const Index body = units[id].body, limit = text.tokens[body].partner;
  for (Index at = body + 1; at < limit;) {
    if (text[at] == ";"_w) {
      ++at;
    } else if (between<"public"_w, "private"_w>(text[at])) {
      at += 2;
    } else {
      at = add_unit(at, limit, units[id].space, id, false);
    }
  }
}

void Outline::name_unit(Unit& unit) {
  unit.entity = units[unit.parent].entity;
  if (unit.kind == Unit::kUnknown || unit.kind == Unit::kOther || unit.is_friend) return;
  const Word name = text[unit.name.last];
  if (!unit.parent) {
    if (unit.name.is_qualified && unit.kind != Unit::kUsing) {
      name_qualified(unit);
    } else {
      unit.entity = entity(unit.space, name);
    }
  }
  if (unit.is_member && unit.kind == Unit::kFunction) {
    // Those without a name are never cut, but share what is known of them.
    Entity& member = entities[unit.member = entity(kMembers, name)];
    member.is_static |= unit.is_static;
    member.is_device |= unit.is_device;
  }
  if (!unit.entity || unit.parent) return;
  Entity& declared = entities[unit.entity];
  if (unit.is_member) return;
  const bool refers_back = unit.name.has_arguments || unit.is_instantiation ||
                           (unit.head_end > unit.begin + 1 && !unit.is_template) ||
                           unit.name.is_qualified || unit.kind == Unit::kGuide;
  if (unit.kind != Unit::kUsing) {
    // What it refers to is somewhere unexpected.
    unit.is_pinned |= refers_back && !declared.is_declared;
    declared.is_declared |= !refers_back;
  }
  declared.is_device |= unit.is_device;
  declared.is_extern |= unit.is_extern;
  declared.is_callable |= unit.kind == Unit::kFunction || unit.kind == Unit::kUsing;
  const bool is_type = unit.kind == Unit::kClass || unit.kind == Unit::kEnum;
  declared.has_members |= unit.kind >= Unit::kClass && unit.kind <= Unit::kUsing;
  declared.is_type |= is_type;
  declared.is_other |= !is_type && unit.kind != Unit::kGuide;
}

// A definition outside its namespace or its class. It gets no entity if that is in doubt.
void Outline::name_qualified(Unit& unit) {
  QualifiedName first = unit.name;
  Index at = first.first + (text[first.first] == "::"_w);
  Spaces searched = visible(at == first.first ? unit.space : kGlobal);
  if (at != first.first) unit.home = kGlobal;
  for (; at < unit.name.last && text[at + 1] == "::"_w; at += 2) {
    const Spaces found = namespaces.find(searched, text[at]);
    if (found.empty()) break;
    if (found.size() > 1) return;
    searched = namespaces.enter(searched, text[at]);
    unit.home = found[0];
  }
  if (at == unit.name.last) {
    unit.entity = entity(unit.home, text[at]);
    return;
  }
  unit.is_member = true;
  first.last = at;
  const Id here = find(unit.home, text[at]);
  const Id owner = here ? here : only_meaning(unit, first);
  if (owner && entities[owner].is_type) {
    unit.entity = owner;
    unit.home = entities[owner].space;
  }
}

void Outline::add_extras(Id id) {
  const Unit& unit = units[id];
  if (!unit.entity) return;
  if (unit.kind == Unit::kEnum && unit.body) {
    for (Index at = unit.body; at < text.tokens[unit.body].partner; ++at) {
      if ((at == unit.body || text[at] == ","_w) && is_name(text[at + 1])) {
        extras.push_back({id, entity(unit.home, text[at + 1])});
        entities[extras.back().entity].is_other = true;
      }
    }
  }
  // One C function may be declared in several namespaces.
  if (unit.is_c && unit.space != kGlobal && unit.body && unit.kind == Unit::kFunction) {
    extras.push_back({id, entity(kGlobal, text[unit.name.last])});
  }
  // As in `typedef struct Tag* Handle`.
  for (Index at = unit.head_end; at < (unit.body ? unit.body : unit.end); ++at) {
    const bool is_tag = is_class_key(text[at]) && is_name(text[at + 1]) && text[at + 2] != "::"_w;
    if (is_tag && at + 1 != unit.name.last) {
      const Id tag = entity(unit.space, text[at + 1]);
      entities[tag].has_members = true;
      if (!entities[tag].is_type) extras.push_back({id, tag});
    }
  }
}

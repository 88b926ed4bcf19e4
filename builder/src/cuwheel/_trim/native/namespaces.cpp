#include "namespaces.h"

Space Namespaces::open(Space parent, Word name, bool is_inline) {
  for (const Name& known : named_[name]) {
    if (known.where != parent || known.is_alias) continue;
    // An inline one may be opened again without that word.
    if (known.target == parent || !is_inline) return known.target;
  }
  const Space space = is_inline ? parent : count();
  if (!is_inline) all_.push_back({parent, name, {}});
  named_[name].push_back({parent, space, false});
  return space;
}

void Namespaces::add_alias(Space where, Word name, const Spaces& targets) {
  for (Space target : targets) named_[name].push_back({where, target, true});
}

void Namespaces::add_using(Space where, const Spaces& targets) {
  for (Space target : targets) {
    if (!has(all_[where].used, target)) all_[where].used.push_back(target);
  }
}

Space Namespaces::outermost(Space space) const {
  while (all_[space].parent != kGlobal) space = all_[space].parent;
  return space;
}

void Namespaces::add_visible(Space from, Spaces& to) const {
  for (; from != kGlobal; from = all_[from].parent) add_inside(from, to);
  add_inside(kGlobal, to);
}

void Namespaces::add_inside(Space space, Spaces& to) const {
  if (has(to, space)) return;
  to.push_back(space);
  for (Space used : all_[space].used) add_inside(used, to);
}

Spaces Namespaces::find(const Spaces& searched, Word name) const {
  Spaces found;
  for (const Name& known : named_[name]) {
    if (has(searched, known.where) && !has(found, known.target)) found.push_back(known.target);
  }
  return found;
}

Spaces Namespaces::enter(const Spaces& searched, Word name) const {
  Spaces inside;
  for (Space space : find(searched, name)) add_inside(space, inside);
  return inside;
}

Spaces Namespaces::resolve(Spaces searched, Index at) const {
  if (text_[at] == "::"_w) {
    searched.clear();
    add_inside(kGlobal, searched);
    ++at;
  }
  for (; text_[at + 1] == "::"_w; at += 2) searched = enter(searched, text_[at]);
  return find(searched, text_[at]);
}

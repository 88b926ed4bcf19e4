// A text as the pieces that can be cut, and the names by which they are reached.
#pragma once

#include <vector>

#include "declaration.h"
#include "namespaces.h"

using Id = uint32_t;  // Of a unit or an entity. 0 is none.
using Ids = std::vector<Id>;

// A declaration in a namespace or in a class.
struct Unit : Declaration {
  Space space = kGlobal;
  Space home = kGlobal;  // Where its qualified name leads.
  Id parent = 0;         // Its class, if it is written inside one.
  Id members_end = 0;    // Its members follow it, up to here.
  Id entity = 0;         // What it declares. For a member, that is its outermost class.
  Id member = 0;         // Its name as a member function.
  Origin origin = Origin::kProject;
  bool is_templated = false;  // It is a template, or a part of one.
  bool is_member = false;
  bool is_c = false;
  bool is_pinned = false;      // By a pragma or an attribute that may have an effect.
  bool is_registered = false;  // A variable that the device has too.
  bool is_kept = false;
  bool leaves_stand_in = false;  // If it is cut.
  bool loses_body = false;
};

// All that one name means in one namespace, or else all member functions of that name.
struct Entity {
  Space space;
  Word name;
  Index first;               // Nothing before this token can find it by ordinary lookup.
  bool has_members = false;  // It may be a type, and so come before `::`.
  bool is_declared = false;  // By more than a using-declaration.
  bool is_type = false;      // A class or an enumeration.
  bool is_other = false, is_callable = false;
  bool is_static = false;  // Some member function is, so that its bare name is a use.
  bool is_device = false;  // Some declaration says so, which holds for the others.
  bool is_extern = false;  // So that even a constant is exported.
};
constexpr Space kMembers = UINT32_MAX;

class Outline {
 public:
  explicit Outline(const Text& text);

  // 0 if there is none.
  Id find(Space space, Word name) const;
  // The only entity that `name` can mean where `unit` is written, or 0.
  Id only_meaning(const Unit& unit, const QualifiedName& name) const;

  const Text& text;
  Namespaces namespaces;
  std::vector<Unit> units{1};
  std::vector<Entity> entities{1};
  std::vector<Ids> named;
  // Enumerators and classes that a unit declares on the side.
  struct Extra {
    Id unit, entity;
  };
  std::vector<Extra> extras;

 private:
  void read_namespace_body(Index at, Index limit, Space space, bool is_c);
  Index read_namespace(Index at, Space space);
  Index add_unit(Index at, Index limit, Space space, Id parent, bool is_c);
  void add_members(Id id);
  void name_unit(Unit& unit);
  void name_qualified(Unit& unit);
  void add_extras(Id id);
  Id entity(Space space, Word name);
  Spaces visible(Space space) const;

  std::vector<Index> unknown_pragmas_;
  Index reading_ = 0;
};

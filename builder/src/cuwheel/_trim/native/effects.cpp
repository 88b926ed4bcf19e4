// An inline function that nobody calls still instantiates the templates that it uses. That emits
// the kernels which they launch, and runs the initialisers of their static members.

#include "mentions.h"
#include "rules.h"

namespace {

class Effects final : Mentions {
 public:
  explicit Effects(const Outline& outline)
      : Mentions(outline),
        initialised_in_(text_.word_count()),
        has_effect_(outline.entities.size()),
        is_suspect_(text_.word_count()),
        is_suspect_member_(text_.word_count()),
        is_done_(outline.units.size()) {
    for (const Unit& unit : outline.units) {
      if (unit.parent && unit.initialiser && unit.is_static) {
        initialised_in_[text_[unit.name.last]].push_back(unit.entity);
      }
    }
  }

  Ids find() {
    const auto count = static_cast<Id>(outline_.units.size());
    for (Id id = 1; id < count; ++id) {
      if (is_source(outline_.units[id])) mark(outline_.units[id]);
    }
    Ids found;
    while (has_grown_) {
      has_grown_ = false;
      for (Id id = 1; id < count; ++id) {
        unit_ = &outline_.units[id];
        if (is_done_[id] || !is_candidate(*unit_)) continue;
        first_ = 0;
        scan(id);
        find_suspect_member();
        if (!first_) continue;
        if (!unit_->is_templated) found.push_back(id);
        // A plain function has done the instantiating itself, whoever calls it.
        const bool is_contained = !unit_->is_templated && unit_->kind == Unit::kFunction &&
                                  unit_->body && first_ > unit_->body && !unit_->is_deduced &&
                                  !text_.holds(unit_->parameters, unit_->body, "auto"_w);
        // Otherwise a type in its signature may yet be marked.
        is_done_[id] = !is_contained;
        if (!is_contained) mark(*unit_);
      }
    }
    return found;
  }

 private:
  // The standard library's own, such as the ids of facets, are of no consequence unless used.
  bool is_of_interest(const Unit& unit) const {
    if (outline_.namespaces.is_std(unit.home)) return false;
    // A library may use the project's templates, but hardly its additions to that library.
    const Index declaration = outline_.entities[unit.entity].first;
    return unit.origin != Origin::kProject || text_.tokens[declaration].origin == Origin::kProject;
  }

  bool is_source(const Unit& unit) const {
    if (!is_of_interest(unit) || !unit.is_templated) return false;
    if (unit.is_kernel || unit.is_pinned) return true;
    if (defines_stranger(outline_, unit)) return !unit.is_special && unit.is_deduced;
    // Outside a class, `T X<T>::v(a);` and `T v(1);` read as functions without a body.
    if (unit.kind == Unit::kFunction) {
      if (unit.parent || unit.body || unit.initialiser) return false;
      const Word first = text_[unit.parameters + 1];
      return unit.is_member || first == "<literal>"_w || first == "<string>"_w || first == "&"_w ||
             first == "typeid"_w;
    }
    if (unit.kind != Unit::kVariable) return may_hold_variable(text_, unit) && !unit.is_constexpr;
    if (unit.is_device) return true;
    if (unit.is_constexpr || (unit.parent && !unit.is_inline)) return false;
    if (unit.is_extern && !unit.initialiser) return false;
    // Without an initialiser, a constant may be the definition of one that its class initialises.
    return unit.initialiser || !unit.is_const ||
           !has(initialised_in_[text_[unit.name.last]], unit.entity);
  }

  bool is_candidate(const Unit& unit) const {
    if (!is_of_interest(unit)) return false;
    for (Index at = unit.begin; at < unit.end; ++at) {
      if (is_suspect_[text_[at]]) return true;
    }
    return false;
  }

  // A member can use another, which may be a base's or a field's, without naming any class.
  void find_suspect_member() {
    if (!unit_->is_member || unit_->kind == Unit::kClass || !has_effect_[unit_->entity]) return;
    for (Index at = unit_->begin; at < (first_ ? first_ : unit_->end); ++at) {
      if (is_suspect_member_[text_[at]] && at != unit_->name.last) first_ = at;
    }
  }

  void mark(const Unit& unit) {
    mark(unit.entity);
    const Word name = text_[unit.name.last];
    if (name == "operator"_w && !unit.is_member) mark_operands(unit);
    if (unit.is_member && unit.is_templated && is_name(name) && !is_suspect_member_[name]) {
      is_suspect_member_[name] = is_suspect_[name] = 1;
      has_grown_ = true;
    }
  }

  // An operator is used without its name, but not without an operand: one of the types that its
  // parameters name, or else one that leads to its namespace.
  void mark_operands(const Unit& unit) {
    bool names_type = false;
    for (Index at = unit.parameters; at && at < text_.after(unit.parameters); ++at) {
      for (Id id : outline_.named[text_[at]]) {
        if (!outline_.entities[id].is_type) continue;
        names_type = true;
        mark(id);
      }
    }
    for (Id id = 1; !names_type && id < outline_.entities.size(); ++id) {
      if (outline_.entities[id].is_type && outline_.entities[id].space == unit.home) mark(id);
    }
  }

  void mark(Id entity) {
    const Word name = outline_.entities[entity].name;
    if (!entity || has_effect_[entity] || name == "operator"_w) return;
    has_effect_[entity] = is_suspect_[name] = 1;
    has_grown_ = true;
  }

  void on_entity(Id entity, Index at) override {
    if (has_effect_[entity] && !first_) first_ = at;
  }

  void on_call(Word name, Index at) override {
    const Namespaces& namespaces = outline_.namespaces;
    for (Id id : outline_.named[name]) {
      const Entity& entity = outline_.entities[id];
      // The project may add a namesake to the library's namespace, after the library's text.
      if (entity.first > at && text_.tokens[entity.first].origin == Origin::kProject) continue;
      if (has_effect_[id] && entity.is_callable &&
          namespaces.outermost(entity.space) == namespaces.outermost(unit_->home)) {
        on_entity(id, at);
      }
    }
  }

  std::vector<Ids> initialised_in_;  // By name: the classes that initialise such a static member.
  std::vector<char> has_effect_, is_suspect_, is_suspect_member_, is_done_;
  bool has_grown_ = false;
  const Unit* unit_ = nullptr;
  Index first_ = 0;
};

}  // namespace

Ids find_instantiators(const Outline& outline) { return Effects(outline).find(); }

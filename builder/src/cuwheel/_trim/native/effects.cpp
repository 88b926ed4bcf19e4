// An inline function that nobody calls still instantiates the templates that it uses. That emits
// the kernels which they launch, and runs the initialisers of their static members.

#include "mentions.h"
#include "rules.h"

namespace {

class Effects final : Mentions {
 public:
  explicit Effects(const Outline& outline)
      : Mentions(outline),
        has_effect_(outline.entities.size()),
        is_suspect_(text_.word_count()),
        is_done_(outline.units.size()) {}

  Ids find() {
    const auto count = static_cast<Id>(outline_.units.size());
    for (Id id = 1; id < count; ++id) {
      if (is_source(outline_.units[id])) mark(outline_.units[id].entity);
    }
    Ids found;
    while (has_grown_) {
      has_grown_ = false;
      for (Id id = 1; id < count; ++id) {
        unit_ = &outline_.units[id];
        if (is_done_[id] || !is_candidate(*unit_)) continue;
        first_ = 0;
        scan(id);
        if (!first_) continue;
        is_done_[id] = 1;
        if (!unit_->is_templated) found.push_back(id);
        // A plain function has done the instantiating itself, whoever calls it.
        const bool is_contained = !unit_->is_templated && unit_->kind == Unit::kFunction &&
                                  unit_->body && first_ > unit_->body && !unit_->is_deduced;
        if (!is_contained) mark(unit_->entity);
      }
    }
    return found;
  }

 private:
  // The standard library's own, such as the ids of facets, are of no consequence unless used.
  bool is_of_interest(const Unit& unit) const {
    return unit.origin == Origin::kLibrary && !outline_.namespaces.is_std(unit.home);
  }

  bool is_source(const Unit& unit) const {
    if (!is_of_interest(unit) || !unit.is_templated) return false;
    if (unit.is_kernel || unit.is_pinned) return true;
    if (defines_stranger(outline_, unit)) return !unit.is_special && unit.is_deduced;
    // Out of its class, `T X<T>::v(1);` reads as a function without a body.
    if (unit.kind == Unit::kFunction) {
      return unit.is_member && !unit.parent && !unit.body && !unit.initialiser;
    }
    if (unit.kind != Unit::kVariable) return false;
    if (unit.is_device) return true;
    if (unit.is_constexpr || (unit.parent && !unit.is_inline)) return false;
    // Without an initialiser, a constant is the definition of one that its class initialises.
    return unit.initialiser || !unit.is_const;
  }

  bool is_candidate(const Unit& unit) const {
    if (!is_of_interest(unit)) return false;
    for (Index at = unit.begin; at < unit.end; ++at) {
      if (is_suspect_[text_[at]]) return true;
    }
    return false;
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
      if (has_effect_[id] && entity.is_callable &&
          namespaces.outermost(entity.space) == namespaces.outermost(unit_->home)) {
        on_entity(id, at);
      }
    }
  }

  std::vector<char> has_effect_, is_suspect_, is_done_;
  bool has_grown_ = false;
  const Unit* unit_ = nullptr;
  Index first_ = 0;
};

}  // namespace

Ids find_instantiators(const Outline& outline) { return Effects(outline).find(); }

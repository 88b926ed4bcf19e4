#include "reach.h"

#include "mentions.h"
#include "rules.h"

namespace {

class Reach final : Mentions {
 public:
  explicit Reach(Outline& outline)
      : Mentions(outline),
        units_(outline.units),
        missing_(units_.size()),
        waiting_(outline.entities.size()),
        is_mentioned_(outline.entities.size()),
        is_called_(text_.word_count()),
        is_inhabited_(outline.namespaces.count()),
        called_in_(outline.namespaces.count()) {}

  void run(bool for_device) {
    const Ids instantiators = find_instantiators(outline_);
    Rules rules(outline_);
    for (Id id = 1; id < units_.size(); ++id) {
      Unit& unit = units_[id];
      unit.loses_body = for_device && rules.is_plain_host_function(unit);
      const Ids conditions = rules.conditions(unit);
      for (Id entity : conditions) waiting_[entity].push_back(id);
      missing_[id] = static_cast<int>(conditions.size()) + (unit.parent ? 1 : 0);
      if (rules.always_stays(unit) || unit.is_registered) keep(id);
    }
    for (const Outline::Extra& extra : outline_.extras) {
      waiting_[extra.entity].push_back(extra.unit | kSuffices);
    }
    for (Id id : instantiators) {
      units_[id].loses_body = false;
      keep(id);
    }
    on_call("operator"_w, 0);
    for (Word name : text_.hooks) {
      on_call(name, 0);
      for (Id entity : outline_.named[name]) {
        const Space space = outline_.entities[entity].space;
        if (space == kMembers || outline_.namespaces.is_std(space)) on_entity(entity, 0);
      }
    }
    for (Word name : text_.in_pragmas) {
      for (Id entity : outline_.named[name]) on_entity(entity, 0);
    }
    for (size_t next = 0; next < kept_.size(); ++next) follow(kept_[next]);
  }

 private:
  // Marks a unit that stays as soon as this one entity is mentioned.
  static constexpr Id kSuffices = 1u << 31;

  void keep(Id id) {
    for (; id && !units_[id].is_kept; id = units_[id].parent) {
      units_[id].is_kept = true;
      kept_.push_back(id);
    }
  }

  void advance(Id id) {
    if ((id & kSuffices) || !--missing_[id]) keep(id & ~kSuffices);
  }

  void follow(Id id) {
    const Unit& unit = units_[id];
    for (Id member = id + 1; member < unit.members_end; member = units_[member].members_end) {
      advance(member);
    }
    // Its other declarations and its definition.
    if (unit.entity) on_entity(unit.entity, 0);
    if (unit.member && !unit.is_special) on_entity(unit.member, 0);
    if (const Id twin = unit.is_c ? outline_.find(kGlobal, text_[unit.name.last]) : 0) {
      on_entity(twin, 0);
    }
    // A function's own closures and classes belong to its namespace too.
    if (!is_inhabited_[unit.home]) {
      is_inhabited_[unit.home] = 1;
      for (Id entity : called_in_[unit.home]) on_entity(entity, 0);
    }
    scan(id);
  }

  void on_entity(Id entity, Index) override {
    if (is_mentioned_[entity]) return;
    is_mentioned_[entity] = 1;
    for (Id id : waiting_[entity]) advance(id);
  }

  // No argument can lead to a namespace of which nothing stays.
  void on_call(Word name, Index) override {
    if (is_called_[name]) return;
    is_called_[name] = 1;
    for (Id id : outline_.named[name]) {
      const Entity& entity = outline_.entities[id];
      if (!entity.is_callable) continue;
      if (is_inhabited_[entity.space]) {
        on_entity(id, 0);
      } else {
        called_in_[entity.space].push_back(id);
      }
    }
  }

  std::vector<Unit>& units_;
  Ids kept_;
  std::vector<int> missing_;  // By unit: how many of its conditions are not met.
  std::vector<Ids> waiting_;  // By entity.
  std::vector<char> is_mentioned_, is_called_, is_inhabited_;
  std::vector<Ids> called_in_;
};

}  // namespace

void mark_reached(Outline& outline, bool for_device) { Reach(outline).run(for_device); }

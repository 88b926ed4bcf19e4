#include "locals.h"

void Locals::enter(Id id) {
  unit_ = &outline_.units[id];
  locals_.clear();
  brackets_.clear();
  is_active_ = unit_->kind == Unit::kFunction;
  if (!is_active_) return;
  // `using std::swap;` brings back what a member hides.
  for (Index at = unit_->parameters; at < unit_->end; ++at) {
    if (text_[at] == "using"_w && text_[at + 2] != "="_w) is_active_ = false;
  }
  for (Index at = unit_->parameters + 1; at && is_active_; at = next_item(text_, at)) {
    while (is_qualifier(text_[at])) ++at;
    QualifiedName type;
    Index name = is_builtin_type(text_[at]) ? at : read_name(text_, at, type);
    while (is_builtin_type(text_[name]) || is_qualifier(text_[name]) ||
           between<"*"_w, "&&"_w>(text_[name]) || text_[name] == "..."_w) {
      ++name;
    }
    // Without a body, it may be a variable, and this a product.
    const bool is_certain = unit_->body || unit_->parent;
    const Word next = text_[name + 1];
    if (is_certain && is_name(text_[name]) && (next == ","_w || next == ")"_w || next == "="_w)) {
      locals_.push_back({text_[name], name, unit_->end});
    }
  }
}

void Locals::pass(Index at) {
  if (!is_active_ || !unit_->body || at < unit_->body) return;
  const Word word = text_[at], next = text_[at + 1];
  if (is_opening(word)) brackets_.push_back(at);
  if (is_closing(word)) brackets_.pop_back();
  if (!is_name(word) || (next != "="_w && next != ";"_w) || text_[brackets_.back()] != "{"_w)
    return;
  const Word before = text_[at - 1];
  const bool follows_type = is_name(before) || is_builtin_type(before) ||
                            (between<"*"_w, "&&"_w>(before) && is_builtin_type(text_[at - 2]));
  if (follows_type && text_[at - 2] != "extern"_w) {
    locals_.push_back({word, at, text_.after(brackets_.back())});
  }
}

bool Locals::hide(Index at) const {
  if (!is_active_ || is_class_key(text_[at - 1]) || text_[at - 1] == "enum"_w) return false;
  const Word name = text_[at];
  for (const Local& local : locals_) {
    if (local.name == name && local.from <= at && at < local.to) return true;
  }
  // Before the body, only the members that come earlier count.
  const Index after = text_.after(unit_->parameters);
  const bool sees_all = unit_->body && at > (text_[after] == ":"_w ? after : unit_->body);
  if (!sees_all || name == "operator"_w || outline_.named[name].empty()) return false;
  const std::vector<Unit>& units = outline_.units;
  for (Id owner = unit_->parent; owner; owner = units[owner].parent) {
    for (Id id = owner + 1; id < units[owner].members_end; id = units[id].members_end) {
      const Unit& member = units[id];
      const bool has_name = member.kind == Unit::kFunction || member.kind == Unit::kVariable;
      if (has_name && !member.is_friend && !member.is_special && text_[member.name.last] == name) {
        return true;
      }
    }
  }
  return false;
}

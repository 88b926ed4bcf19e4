#include "declaration.h"

namespace {

bool is_name_start(Word word) {
  return is_name(word) || word == "::"_w || word == "~"_w || word == "operator"_w;
}

Index skip_operator(const Text& text, Index at) {
  if (text[++at] == "("_w) return at + 2;
  while (at && text[at] != "("_w) {
    if (text[at] == ";"_w) return at;
    if (is_closing(text[at]) || text[at] == "<end>"_w) return 0;
    if (is_name(text[at]) && text[at + 1] == "<"_w) {
      at = skip_angles(text, at + 1);
    } else {
      at = text.after(is_decltype(text[at]) || is_attribute(text[at]) ? at + 1 : at);
    }
  }
  return at;
}

Index skip_requires_clause(const Text& text, Index at) {
  do {
    QualifiedName name;
    if (text[++at] == "requires"_w) {
      at = text.after(text[at + 1] == "("_w ? text.after(at + 1) : at + 1);
    } else if (is_name_start(text[at])) {
      at = read_name(text, at, name);
      // A trait that is built in.
      if (at && text[at] == "("_w && !name.has_arguments) at = text.after(at);
    } else {
      at = text.after(at);
    }
  } while (at && (text[at] == "&&"_w || text[at] == "||"_w));
  return at;
}

class Reader {
 public:
  Reader(const Text& text, Index at, Word class_name) : text_(text), at_(at), class_(class_name) {
    found_.begin = at;
  }

  // Each part of the grammar gives the kind, and leaves `at_` after the declaration.
  Declaration read() {
    found_.kind = read_heads() ? read_specifiers() : Declaration::kUnknown;
    found_.end = at_;
    return found_;
  }

 private:
  using Kind = Declaration::Kind;

  Word word(int ahead = 0) const { return text_[at_ + ahead]; }

  bool read_heads() {
    if (word() == "__extension__"_w) ++at_;
    if (word() == "extern"_w && word(1) == "template"_w) {
      found_.is_extern = true;
      ++at_;
    }
    while (word() == "template"_w) {
      if (text_[++at_] != "<"_w) {
        found_.is_instantiation = true;
        break;
      }
      found_.is_template |= word(1) != ">"_w;
      at_ = skip_angles(text_, at_);
      if (word() == "requires"_w) at_ = skip_requires_clause(text_, at_);
    }
    found_.head_end = at_;
    return at_;
  }

  void read_annotations() {
    for (const Index end = skip_annotations(text_, at_); at_ < end; ++at_) {
      found_.is_device |= is_device_space(word());
      found_.is_kernel |= word() == "global"_w;
    }
  }

  void note_specifier(Word specifier) {
    found_.is_inline |= is_inline(specifier);
    found_.is_static |= specifier == "static"_w;
    found_.is_extern |= specifier == "extern"_w;
    found_.is_constexpr |= specifier == "constexpr"_w || specifier == "consteval"_w;
    found_.is_const |= specifier == "const"_w;
    found_.is_virtual |= specifier == "virtual"_w;
    found_.is_friend |= specifier == "friend"_w;
  }

  Kind read_specifiers() {
    int types = 0;  // And names, of which the last is declared.
    bool is_typedef = false;
    for (read_annotations(); at_; read_annotations()) {
      const Word now = word();
      if (is_specifier(now)) {
        note_specifier(now);
        at_ += now == "extern"_w && word(1) == "<string>"_w ? 2 : 1;
      } else if (is_builtin_type(now) || is_decltype(now)) {
        found_.is_deduced |= now == "auto"_w || (is_decltype(now) && word(2) == "auto"_w);
        at_ = is_decltype(now) ? text_.after(at_ + 1) : at_ + 1;
        found_.name = {};
        ++types;
      } else if (is_name_start(now)) {
        at_ = read_name(text_, at_, found_.name);
        ++types;
      } else if (is_class_key(now) || now == "enum"_w) {
        Kind kind = Declaration::kUnknown;
        if (read_type_definition(kind)) return types || is_typedef ? Declaration::kUnknown : kind;
        found_.name = {};
        ++types;
      } else if (now == "typedef"_w || now == "typename"_w) {
        is_typedef |= now == "typedef"_w;
        ++at_;
      } else if (now == "*"_w || now == "&"_w || now == "&&"_w) {
        found_.name = {};
        ++at_;
      } else if (now == "using"_w || now == "concept"_w) {
        return read_alias();
      } else if (now == "static_assert"_w || !found_.name.last) {
        return found_.is_friend || now == "static_assert"_w ? finish(Declaration::kOther)
                                                            : Declaration::kUnknown;
      } else if (is_typedef) {
        return now == ";"_w && types > 1 ? finish(Declaration::kAlias) : Declaration::kUnknown;
      } else {
        return now == "("_w ? read_function(types > 1) : read_variable(types > 1);
      }
    }
    return Declaration::kUnknown;
  }

  // False if it only names the type.
  bool read_type_definition(Kind& kind) {
    const bool is_enum = word() == "enum"_w;
    at_ += is_enum && is_class_key(word(1)) ? 2 : 1;
    read_annotations();
    if (is_name_start(word())) at_ = read_name(text_, at_, found_.name);
    if (word() == "final"_w) ++at_;
    if (word() != ":"_w && word() != "{"_w && word() != ";"_w) return !at_;
    while (at_ && word() != "{"_w && word() != ";"_w && !ends_scope()) step();
    if (word() == "{"_w) {
      found_.body = at_;
      at_ = skip_annotations(text_, text_.after(at_));
    }
    if (word() != ";"_w) return true;
    ++at_;
    kind = is_enum ? Declaration::kEnum : Declaration::kClass;
    if (!found_.name.last || found_.is_friend) kind = Declaration::kOther;
    return true;
  }

  Kind read_alias() {
    if (text_[++at_] == "typename"_w) ++at_;
    if (!is_name_start(word())) return finish(Declaration::kOther);
    const Index start = at_;
    at_ = skip_annotations(text_, read_name(text_, at_, found_.name));
    if (word() == "="_w && !found_.name.is_qualified) return finish(Declaration::kAlias);
    const bool is_single = word() == ";"_w && !text_.holds(start, at_, ","_w);
    at_ = start;
    return finish(is_single ? Declaration::kUsing : Declaration::kOther);
  }

  Kind read_variable(bool has_type) {
    while (word() == "["_w) at_ = skip_annotations(text_, text_.after(at_));
    if (word() == "="_w || word() == "{"_w) found_.initialiser = at_;
    if (!has_type || (!found_.initialiser && word() != ";"_w)) return Declaration::kUnknown;
    // A comma may only be a template's, but then keeping it does no harm.
    bool has_several = false;
    for (Index at = at_; text_[at] != ";"_w && at < text_.end; at = text_.after(at)) {
      has_several |= text_[at] == ","_w && !found_.is_template;
    }
    return finish(has_several ? Declaration::kOther : Declaration::kVariable);
  }

  Kind read_function(bool has_type) {
    const QualifiedName& name = found_.name;
    const Word declared = text_[name.last];
    found_.parameters = at_;
    at_ = text_.after(at_);
    if (word() == "("_w || (word() == "["_w && word(1) != "["_w)) return Declaration::kUnknown;
    const bool is_guide = !has_type && declared != "operator"_w && !name.is_qualified &&
                          declared != class_ && !name.is_destructor;
    found_.is_special = !has_type || declared == "operator"_w;
    bool has_arrow = false;
    for (read_annotations(); at_; read_annotations()) {
      const Word now = word();
      if (now == "{"_w || now == ":"_w || now == ";"_w || now == "="_w) break;
      if (now == ","_w || now == "try"_w || ends_scope()) return Declaration::kUnknown;
      if (now == "->"_w) {
        has_arrow = true;
        found_.is_deduced = false;
      }
      found_.is_deduced |= now == "auto"_w || (is_decltype(now) && word(2) == "auto"_w);
      found_.is_virtual |= now == "override"_w || now == "final"_w;
      if (now == "requires"_w) {
        at_ = skip_requires_clause(text_, at_);
      } else {
        step();
      }
    }
    if (word() == ":"_w) skip_initialisers();
    if (!at_ || (is_guide && !has_arrow)) return Declaration::kUnknown;
    if (word() == "="_w) {
      found_.initialiser = at_;
      return word(2) == ";"_w ? finish(Declaration::kFunction) : Declaration::kUnknown;
    }
    if (word() == ";"_w) return finish(is_guide ? Declaration::kGuide : Declaration::kFunction);
    if (word() != "{"_w) return Declaration::kUnknown;
    found_.body = at_;
    at_ = text_.after(at_);
    return Declaration::kFunction;
  }

  void skip_initialisers() {
    do {
      QualifiedName member;
      at_ = read_name(text_, at_ + 1, member);
      at_ = is_opening(word()) ? text_.after(at_) : 0;
      if (word() == "..."_w) ++at_;
    } while (word() == ","_w);
  }

  bool ends_scope() const { return is_closing(word()) || word() == "<end>"_w; }

  void step() { at_ = word() == "<"_w ? skip_angles(text_, at_) : text_.after(at_); }

  Kind finish(Kind kind) {
    while (word() != ";"_w) {
      if (ends_scope()) return Declaration::kUnknown;
      at_ = text_.after(at_);
    }
    ++at_;
    return kind;
  }

  const Text& text_;
  Index at_;
  Word class_;
  Declaration found_;
};

}  // namespace

// A comparison that is taken for a bracket leaves one open, which the end of the declaration shows.
Index skip_angles(const Text& text, Index at) {
  for (int depth = 0;; at = text.after(at)) {
    const Word word = text[at], before = text[at - 1];
    if (word == "<"_w) {
      depth += !depth || is_name(before) || before == "template"_w ||
               between<"static_cast"_w, "reinterpret_cast"_w>(before);
    } else if (word == ">"_w) {
      if (!--depth) return at + 1;
    } else if (word == "{"_w) {
      const bool is_value = is_name(before) || is_builtin_type(before) || before == ">"_w;
      if (!is_value || text.holds(at, text.after(at), ";"_w)) return 0;
    } else if (word == ";"_w || word == "operator"_w || word == "<end>"_w || is_closing(word)) {
      return 0;
    }
  }
}

Index read_name(const Text& text, Index at, QualifiedName& name) {
  name = {};
  name.first = at;
  while (at) {
    if (text[at] == "::"_w) {
      name.is_qualified = true;
      at += text[at + 1] == "template"_w ? 2 : 1;
    }
    name.is_destructor = text[at] == "~"_w;
    name.last = at += name.is_destructor;
    name.has_arguments = false;
    if (text[at] == "operator"_w) return name.end = skip_operator(text, at);
    if (!is_name(text[at])) return 0;
    if (text[++at] == "<"_w) {
      name.has_arguments = true;
      at = skip_angles(text, at);
    }
    if (text[at] != "::"_w) break;
  }
  return name.end = at;
}

Index next_item(const Text& text, Index at) {
  while (at && text[at] != ","_w) {
    if (text[at] == ">"_w || text[at] == "<end>"_w || is_closing(text[at])) return 0;
    at = text[at] == "<"_w ? skip_angles(text, at) : text.after(at);
  }
  return at ? at + 1 : 0;
}

Index skip_annotations(const Text& text, Index at) {
  for (;;) {
    if (is_annotation(text[at])) {
      at = text[at + 1] == "("_w ? text.after(at + 1) : at + 1;
    } else if (text[at] == "["_w && text[at + 1] == "["_w) {
      at = text.after(at);
    } else {
      return at;
    }
  }
}

Declaration read_declaration(const Text& text, Index at, Index limit, Word class_name) {
  Declaration found = Reader(text, at, class_name).read();
  if (found.kind != Declaration::kUnknown && found.end <= limit) return found;
  found = {};
  found.begin = at;
  const auto starts_namespace = [&](Index i) {
    const bool has_prefix = text[i] == "inline"_w || text[i] == "using"_w;
    return text[i + has_prefix] == "namespace"_w;
  };
  do {
    at = text.after(at);
  } while (at < limit && text[at - 1] != ";"_w && !starts_namespace(at));
  found.end = at;
  return found;
}

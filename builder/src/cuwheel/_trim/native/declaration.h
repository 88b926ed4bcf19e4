// Reading one declaration, as far as is needed to tell what it declares and where it ends.
#pragma once

#include "text.h"

// Such as ::a::B<T>::c.
struct QualifiedName {
  Index first = 0, last = 0, end = 0;  // `last` is the final identifier, or the word `operator`.
  bool is_qualified = false, has_arguments = false, is_destructor = false;
};

struct Declaration {
  enum Kind {
    kUnknown,
    kClass,
    kEnum,
    kAlias,  // Or a typedef, or a concept.
    kUsing,
    kFunction,
    kGuide,
    kVariable,
    kOther,  // It is well delimited, and must stay.
  };
  Kind kind = kUnknown;
  Index begin = 0, end = 0;
  Index head_end = 0;  // After `template <...>`.
  QualifiedName name;
  Index parameters = 0, body = 0, initialiser = 0;
  bool is_template = false;       // With parameters, unlike an explicit specialisation.
  bool is_instantiation = false;  // An explicit one.
  bool is_inline = false, is_static = false, is_extern = false, is_constexpr = false;
  bool is_const = false, is_virtual = false, is_friend = false, is_deduced = false;
  bool is_special = false;  // A constructor, a destructor or an operator.
  bool is_device = false, is_kernel = false;
};

// The declaration at `at`, among those that end at `limit`. One that is not understood reaches to
// the next semicolon or namespace, and may so take in others.
Declaration read_declaration(const Text& text, Index at, Index limit, Word class_name);

// These give the token after, or 0 if they do not understand.
Index skip_angles(const Text& text, Index at);
Index read_name(const Text& text, Index at, QualifiedName& name);
Index skip_annotations(const Text& text, Index at);
// The start of the next in a list of parameters or template arguments, or 0.
Index next_item(const Text& text, Index at);

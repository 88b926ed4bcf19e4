// Tokens as numbers. Those that the code mentions have fixed ones: "template"_w is a constant.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

using Word = uint32_t;

// The order matters: the tests below go by range.
// clang-format off
inline constexpr const char* kSpellings[] = {
    "<end>", "<literal>", "<string>", "<punctuation>",
    "(", ")", "[", "]", "{", "}", "<", ">", ",", ";", ":", "::", "=", "*", "&", "&&", "||", "~", ".",
    "->", "...",
    // Other keywords.
    "template", "typename", "namespace", "using", "typedef", "concept", "requires", "operator",
    "static_assert", "_Static_assert", "enum", "public", "protected", "private", "try", "catch",
    "this", "new", "delete", "default", "return", "sizeof", "alignof", "if", "else", "for", "while",
    "do", "switch", "case", "break", "continue", "goto", "true", "false", "nullptr", "typeid",
    "static_cast", "dynamic_cast", "const_cast", "reinterpret_cast", "co_await", "co_return",
    "co_yield", "and", "or", "not", "xor", "bitand", "bitor", "compl", "and_eq", "or_eq", "xor_eq",
    "not_eq", "__real__", "__imag__", "__alignof__", "__alignof",
    // Class keys.
    "struct", "class", "union",
    // Specifiers.
    "static", "extern", "inline", "__inline", "__inline__", "constexpr", "consteval", "constinit",
    "virtual", "friend", "mutable", "thread_local", "__thread", "__extension__", "const",
    "volatile", "__restrict", "__restrict__",
    // Types.
    "void", "auto", "bool", "char", "char8_t", "char16_t", "char32_t", "wchar_t", "short", "int",
    "long", "signed", "__signed__", "unsigned", "float", "double", "__int128", "_Complex",
    "__complex__",
    // Types with an argument.
    "decltype", "__decltype", "__typeof__", "__typeof",
    // Others that may have one.
    "__attribute__", "__attribute", "alignas", "explicit", "noexcept", "throw", "asm", "__asm",
    "__asm__",
    // Names.
    "final", "override", "std", "device", "global", "constant", "shared", "managed",
    // Attributes with which a declaration has an effect though nothing names it.
    "used", "__used__", "retain", "__retain__", "constructor", "__constructor__", "destructor",
    "__destructor__", "section", "__section__", "alias", "__alias__", "ifunc", "__ifunc__",
    "weakref", "__weakref__", "symver", "__symver__", "externally_visible",
    "__externally_visible__"};
// clang-format on

constexpr Word operator""_w(const char* text, size_t size) {
  Word word = 0;
  for (const char* spelling : kSpellings) {
    size_t at = 0;
    while (at < size && spelling[at] == text[at]) ++at;
    if (at == size && !spelling[at]) return word;
    ++word;
  }
  abort();
}

template <Word first, Word last>
constexpr bool between(Word word) {
  return first <= word && word <= last;
}

constexpr bool is_name(Word word) { return between<"final"_w, UINT32_MAX>(word); }
constexpr bool is_class_key(Word word) { return between<"struct"_w, "union"_w>(word); }
constexpr bool is_specifier(Word word) { return between<"static"_w, "__restrict__"_w>(word); }
constexpr bool is_inline(Word word) { return between<"inline"_w, "consteval"_w>(word); }
constexpr bool is_qualifier(Word word) { return between<"const"_w, "__restrict__"_w>(word); }
constexpr bool is_builtin_type(Word word) { return between<"void"_w, "__complex__"_w>(word); }
constexpr bool is_decltype(Word word) { return between<"decltype"_w, "__typeof"_w>(word); }
constexpr bool is_attribute(Word word) { return between<"__attribute__"_w, "__attribute"_w>(word); }
constexpr bool is_annotation(Word word) { return between<"__attribute__"_w, "__asm__"_w>(word); }
constexpr bool is_device_space(Word word) { return between<"device"_w, "managed"_w>(word); }
constexpr bool forces_emission(Word word) {
  return between<"used"_w, "__externally_visible__"_w>(word);
}
constexpr bool is_opening(Word word) { return word == "("_w || word == "["_w || word == "{"_w; }
constexpr bool is_closing(Word word) { return word == ")"_w || word == "]"_w || word == "}"_w; }

#include "text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

namespace {

constexpr size_t kTableSize = 1 << 20;
constexpr char kBuiltin[] = "__builtin_";

// Loops, structured bindings, braces, typeid, new, <=>, coroutines and built-ins look these up.
constexpr char kHooks[] =
    "begin end get tuple_size tuple_element initializer_list type_info bad_alloc bad_cast "
    "bad_typeid bad_array_new_length nothrow_t align_val_t destroying_delete_t byte terminate "
    "strong_ordering weak_ordering partial_ordering source_location coroutine_traits "
    "coroutine_handle await_ready await_suspend await_resume await_transform get_return_object "
    "get_return_object_on_allocation_failure initial_suspend final_suspend return_void "
    "return_value yield_value unhandled_exception from_address from_promise address";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || c == '\\' || (c & 128);
}

bool starts_with(const char* text, const char* prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

bool is_under(const char* path, const char* folder) {
  return starts_with(path, folder) && path[strlen(folder)] == '/';
}

const char* name_end(const char* at) {
  while (is_letter(*at) || is_digit(*at)) ++at;
  return at;
}

const char* past(const char* at, const char* closing) {
  at = strstr(at, closing);
  if (!at) give_up("a comment or a raw string does not end");
  return at + strlen(closing);
}

const char* quoted_end(const char* at) {
  const char quote = *at++;
  for (; *at != quote; ++at) {
    if (*at == '\\') ++at;
    if (!*at || *at == '\n') give_up("a literal does not end");
  }
  return at + 1;
}

const char* raw_string_end(const char* quote) {
  char closing[20];
  snprintf(closing, sizeof closing, ")%.*s\"", static_cast<int>(strcspn(quote + 1, "(")),
           quote + 1);
  return past(quote + 1, closing);
}

const char* number_end(const char* at) {
  for (++at;; ++at) {
    const bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    if (!is_sign && !is_digit(*at) && !is_letter(*at) && *at != '.' && *at != '\'') return at;
  }
}

bool is_literal_prefix(const char* at, size_t size) {
  if (at[size - 1] == 'R') --size;
  return !size || (size == 1 && strchr("uUL", *at)) || (size == 2 && starts_with(at, "u8"));
}

Directive::Kind kind_of_pragma(const char* at) {
  for (const char* state : {"GCC diagnostic", "GCC visibility", "GCC push_options", "GCC target",
                            "GCC pop_options", "GCC optimize", "GCC system_header", "nv_diag",
                            "clang diagnostic", "diag_", "pack", "once", "push", "pop"}) {
    if (starts_with(at, state)) return Directive::kState;
  }
  for (const char* bound : {"nv_exec_check_disable", "hd_warning_disable", "unroll", "GCC unroll",
                            "GCC ivdep", "omp parallel", "omp for", "omp simd", "omp critical"}) {
    if (starts_with(at, bound)) return Directive::kForNext;
  }
  return Directive::kUnknown;
}

}  // namespace

void give_up(const char* reason) {
  fprintf(stderr, "not trimmed: %s\n", reason);
  exit(1);
}

Text::Text(const char* data, uint32_t size, const std::vector<const char*>& libraries)
    : data(data), size(size), libraries_(libraries), table_(kTableSize) {
  spellings_.push_back({"", 0});
  for (const char* spelling : kSpellings) {
    if (spelling != kSpellings[0]) intern(spelling, strlen(spelling));
  }
  add_names(kHooks, kHooks + strlen(kHooks), hooks);
  tokens.reserve(size / 4);
  tokens.push_back({"<end>"_w, 0, 0, 0, Origin::kProject});
  std::vector<Index> open;
  for (const char* at = data; at < data + size;) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
      ++at;
    } else if (*at == '#') {
      at = read_directive(at);
    } else if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
      at = past(at + 2, at[1] == '/' ? "\n" : "*/");
    } else {
      const auto index = static_cast<Index>(tokens.size());
      Token token{0, static_cast<uint32_t>(at - data), 0, 0, files_.back()};
      at = read_token(at, token.word);
      token.size = static_cast<uint32_t>(at - data) - token.offset;
      tokens.push_back(token);
      if (is_opening(token.word)) {
        open.push_back(index);
      } else if (is_closing(token.word)) {
        if (open.empty() || tokens[open.back()].word + 1 != token.word) give_up("a stray bracket");
        tokens[open.back()].partner = index;
        open.pop_back();
      }
    }
  }
  if (!open.empty()) give_up("a bracket is not closed");
  for (Word word = 0; word < word_count(); ++word) {
    const Spelling name = spellings_[word];
    const size_t prefix = strlen(kBuiltin);
    const bool is_builtin = name.size > prefix && starts_with(name.begin, kBuiltin);
    behind_builtin_.push_back(is_builtin ? intern(name.begin + prefix, name.size - prefix) : 0);
  }
  end = static_cast<Index>(tokens.size());
  // So that looking ahead needs no test.
  tokens.resize(end + 8, {"<end>"_w, size, 0, 0, Origin::kProject});
}

Word Text::intern(const char* begin, size_t length) {
  uint32_t hash = 2166136261;
  for (size_t i = 0; i < length; ++i) hash = (hash ^ static_cast<uint8_t>(begin[i])) * 16777619;
  for (;; ++hash) {
    Word& word = table_[hash % kTableSize];
    if (!word) {
      if (spellings_.size() > kTableSize / 2) give_up("too many names");
      word = word_count();
      spellings_.push_back({begin, length});
    }
    const Spelling& known = spellings_[word];
    if (known.size == length && !memcmp(known.begin, begin, length)) return word;
  }
}

void Text::add_names(const char* at, const char* limit, std::vector<Word>& to) {
  for (; at < limit; ++at) {
    const char* begin = at;
    at = name_end(at);
    if (at > begin) to.push_back(intern(begin, at - begin));
  }
}

const char* Text::read_token(const char* at, Word& word) {
  const char* begin = at;
  if (is_letter(*at)) {
    at = name_end(at);
    const size_t length = at - begin;
    if ((*at != '"' && *at != '\'') || !is_literal_prefix(begin, length)) {
      word = intern(begin, length);
      return at;
    }
  }
  if (*at == '"' || *at == '\'') {
    word = *at == '"' ? "<string>"_w : "<literal>"_w;
    return name_end(at > begin && at[-1] == 'R' ? raw_string_end(at) : quoted_end(at));
  }
  if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
    word = "<literal>"_w;
    return number_end(at);
  }
  const char next = at[1];
  if (!*at || (*at == '<' && (next == '%' || (next == ':' && at[2] != ':')))) {
    give_up("a digraph or a null character");
  }
  size_t length = 1;
  if (next == '=' ? strchr("<>=!+-*/%&|^", *at) : next == *at ? strchr(":&|<+-", *at) : nullptr) {
    length = *at == '<' && at[2] == '>' && next == '=' ? 3 : 2;
  } else if (*at == '-' && next == '>') {
    length = 2;
  } else if (*at == '.' && next == '.' && at[2] == '.') {
    length = 3;
  }
  word = intern(at, length);
  if (is_name(word)) word = "<punctuation>"_w;
  return at + length;
}

const char* Text::read_directive(const char* at) {
  if (at != data && at[-1] != '\n') give_up("a stray #");
  const char* line_end = at + strcspn(at, "\n");
  Directive::Kind kind = Directive::kUnknown;
  if (at[1] == ' ' && is_digit(at[2])) {
    kind = read_marker(at, line_end);
  } else if (starts_with(at, "#pragma ")) {
    kind = kind_of_pragma(at + 8);
    if (kind != Directive::kState) add_names(at + 8, line_end, in_pragmas);
  } else if (!starts_with(at, "#ident")) {
    give_up("the text is not fully preprocessed");
  }
  directives.push_back({kind, static_cast<uint32_t>(at - data),
                        static_cast<uint32_t>(line_end - data), static_cast<Index>(tokens.size())});
  return line_end;
}

// # LINE "PATH" FLAGS, where 1 enters a file, 2 returns to one, and 3 marks a system header.
Directive::Kind Text::read_marker(const char* at, const char* line_end) {
  const char* quote = strchr(at, '"');
  if (!quote || quote > line_end) give_up("a line marker has no file");
  const char* flags = quoted_end(quote);
  if (starts_with(flags, " 1")) {
    const Origin library = in_command_line_ ? Origin::kPrelude : Origin::kLibrary;
    files_.push_back(is_library(quote + 1, starts_with(flags, " 1 3")) ? library
                                                                       : Origin::kProject);
    return Directive::kEnter;
  }
  const bool returns = starts_with(flags, " 2");
  if (returns && files_.size() > 1) files_.pop_back();
  if (files_.size() == 1) in_command_line_ = quote[1] == '<';
  return returns ? Directive::kLeave : Directive::kLine;
}

bool Text::is_library(const char* path, bool is_system) const {
  for (const char* folder : libraries_) {
    if (is_under(path, folder)) return true;
  }
  static const char* const project = getcwd(nullptr, 0);
  return is_system && *path == '/' && project && !is_under(path, project);
}

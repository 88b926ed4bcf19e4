// A preprocessed source, as tokens and directives.
#pragma once

#include <vector>

#include "words.h"

using Index = uint32_t;  // Of a token. 0 is none.

// Exits, which makes the build compile the full text.
[[noreturn]] void give_up(const char* reason);

enum class Origin : uint8_t {
  kProject,
  kLibrary,
  kPrelude,  // A library's header that the command line includes, as nvcc does cuda_runtime.h.
};

struct Token {
  Word word;
  uint32_t offset, size;
  Index partner;  // Of an opening bracket.
  Origin origin;
};

struct Directive {
  enum Kind {
    kLine,  // The first three are line markers.
    kEnter,
    kLeave,
    kState,    // It holds from here on, and always stays.
    kForNext,  // It belongs to what follows, and goes with that.
    kUnknown,  // It stays, and so does what follows.
  };
  Kind kind;
  uint32_t begin, end;
  Index next;
};

class Text {
 public:
  struct Spelling {
    const char* begin;
    size_t size;
  };

  // `data` ends in a null character. Files under `libraries` are not the project's, and neither are
  // the system headers outside the current folder.
  Text(const char* data, uint32_t size, const std::vector<const char*>& libraries);

  Word operator[](Index at) const { return tokens[at].word; }
  // The token after this one, or after the brackets that it opens.
  Index after(Index at) const { return (tokens[at].partner ? tokens[at].partner : at) + 1; }
  bool holds(Index from, Index to, Word word) const {
    while (from < to && tokens[from].word != word) ++from;
    return from < to;
  }
  Spelling spelling(Word word) const { return spellings_[word]; }
  // Such as `expf` for `__builtin_expf`, or 0.
  Word behind_builtin(Word word) const { return behind_builtin_[word]; }
  Word word_count() const { return static_cast<Word>(spellings_.size()); }

  const char* data;
  uint32_t size;
  std::vector<Token> tokens;
  Index end;
  std::vector<Directive> directives;
  // Names that are used without being written in the code: by pragmas, or by the language itself.
  std::vector<Word> in_pragmas, hooks;

 private:
  Word intern(const char* begin, size_t size);
  void add_names(const char* at, const char* limit, std::vector<Word>& to);
  const char* read_directive(const char* at);
  const char* read_token(const char* at, Word& word);
  Directive::Kind read_marker(const char* at, const char* line_end);
  bool is_library(const char* path, bool is_system) const;

  std::vector<const char*> libraries_;
  std::vector<Origin> files_{Origin::kProject};
  bool in_command_line_ = false;
  std::vector<Spelling> spellings_;
  std::vector<Word> table_, behind_builtin_;
};

#include "output.h"

#include <string.h>

namespace {

// What is cut leaves no trace, so that texts which differ only there come out the same.
class Writer {
 public:
  Writer(const Text& text, FILE* file) : text_(text), file_(file) {}

  // Deals with the tokens from the last call's `end` on. A pragma goes with the token after it.
  void pass(Index end, bool keeps) {
    for (; next_ < end; ++next_) {
      while (directive_ < text_.directives.size() && text_.directives[directive_].next == next_) {
        write_directive(text_.directives[directive_++], keeps);
      }
      if (keeps && next_ < text_.end) write_token();
    }
  }

  // On the line of the last token that was passed.
  void insert(const char* code) {
    if (next_ < text_.end) go_to(text_.tokens[next_ - 1].offset);
    fputs(code, file_);
    column_ += static_cast<uint32_t>(strlen(code));
    written_to_ = 0;
  }

 private:
  void write_token() {
    const uint32_t begin = text_.tokens[next_].offset, end = begin + text_.tokens[next_].size;
    const char* data = text_.data;
    const bool continues = written_to_ == next_ && !memchr(data + read_to_, '\n', begin - read_to_);
    const uint32_t from = continues ? read_to_ : begin;
    if (!continues) {
      go_to(begin);
      if (column_ > begin - line_start_) mark_line();
      for (; column_ < begin - line_start_; ++column_) putc(' ', file_);
    }
    fwrite(data + from, 1, end - from, file_);
    column_ += end - from;
    // A raw string may have several lines.
    if (text_[next_] == "<string>"_w) {
      count_lines(end);
      written_line_ = line_;
      column_ = end - line_start_;
    }
    read_to_ = end;
    written_to_ = next_ + 1;
  }

  void write_directive(const Directive& directive, bool keeps) {
    const char* begin = text_.data + directive.begin;
    const int size = static_cast<int>(directive.end - directive.begin);
    count_lines(directive.begin);
    written_to_ = 0;
    if (directive.kind != Directive::kLine && (keeps || directive.kind != Directive::kForNext)) {
      // Where a file ends is of no consequence.
      if (file_name_ && directive.kind != Directive::kLeave) go_to(directive.begin);
      if (column_ && directive.kind != Directive::kLeave) mark_line();
      if (column_) putc('\n', file_);
      column_ = 0;
      fprintf(file_, "%.*s\n", size, begin);
      ++written_line_;
    }
    if (directive.kind > Directive::kLeave) return;
    // The compiler takes the name of the source from the first marker.
    if (!file_name_ && directive.kind == Directive::kLine) fprintf(file_, "%.*s\n", size, begin);
    char* name = nullptr;
    written_line_ = strtol(begin + 2, &name, 10);
    line_ = written_line_ - 1;
    const char* flags = begin + size;
    while (flags[-1] != '"') --flags;
    file_name_ = name;
    name_size_ = static_cast<int>(flags - name);
    flags_ = directive.kind != Directive::kLine ? flags + 2 : flags;
    flags_size_ = static_cast<int>(begin + size - flags_);
    is_marked_ = directive.kind != Directive::kLine;
  }

  void count_lines(uint32_t offset) {
    for (; read_to_ < offset; ++read_to_) {
      if (text_.data[read_to_] == '\n') {
        ++line_;
        line_start_ = read_to_ + 1;
      }
    }
  }

  void go_to(uint32_t offset) {
    count_lines(offset);
    if (!is_marked_ || line_ < written_line_ || line_ > written_line_ + 8) mark_line();
    for (; written_line_ < line_; ++written_line_, column_ = 0) putc('\n', file_);
  }

  void mark_line() {
    if (!file_name_) give_up("the text has no line markers");
    fprintf(file_, "%s# %ld%.*s%.*s\n", column_ ? "\n" : "", line_, name_size_, file_name_,
            flags_size_, flags_);
    written_line_ = line_;
    column_ = 0;
    is_marked_ = true;
  }

  const Text& text_;
  FILE* file_;
  Index next_ = 1, written_to_ = 0;
  size_t directive_ = 0;
  // The place in the input,
  uint32_t read_to_ = 0, line_start_ = 0;
  long line_ = 1;
  const char *file_name_ = nullptr, *flags_ = nullptr;
  int name_size_ = 0, flags_size_ = 0;
  // and where a compiler that reads the output believes itself to be.
  bool is_marked_ = false;
  long written_line_ = 1;
  uint32_t column_ = 0;
};

// An operator that no call can match, as its first argument cannot be deduced.
void write_stand_in(const Unit& unit, Writer& writer) {
  writer.pass(unit.name.last, false);
  writer.insert(" template <class, class _L, class _R> void ");
  writer.pass(unit.parameters, true);
  writer.insert("(_L, _R);");
}

}  // namespace

void write_kept(const Outline& outline, FILE* file) {
  Writer writer(outline.text, file);
  for (Id id = 1; id < outline.units.size();) {
    const Unit& unit = outline.units[id];
    if (!unit.is_kept) {
      writer.pass(unit.begin, true);
      if (unit.leaves_stand_in) write_stand_in(unit, writer);
      writer.pass(unit.end, false);
    } else if (unit.loses_body) {
      writer.pass(unit.body + 1, true);
      writer.insert("for(;;);}");
      writer.pass(unit.end, false);
    }
    id = unit.is_kept ? id + 1 : unit.members_end;
  }
  writer.pass(outline.text.end + 1, true);
  writer.insert("\n");
}

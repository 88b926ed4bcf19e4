// Source lines of code addresses, from DWARF 4, which a check build asks for.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>

#include "image.h"

namespace cuwheel::check {

struct Line {
  const char* file;
  unsigned number, column;
};

struct Reader {
  const char* at;

  uint64_t fixed(unsigned bytes) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; ++i) value |= uint64_t(uint8_t(*at++)) << 8 * i;
    return value;
  }
  uint64_t leb(bool is_signed = false) {
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
      byte = fixed(1);
      value |= (byte & 127) << shift;
      shift += 7;
    } while (byte & 128);
    return is_signed && byte & 64 && shift < 64 ? value | ~0ull << shift : value;
  }
  const char* text() {
    const char* start = at;
    at += strlen(at) + 1;
    return start;
  }
  // An attribute's value, or 0 for the forms that hold no number.
  uint64_t value(uint64_t form) {
    switch (form) {
      case 0x0b:
      case 0x0c:
      case 0x11:
        return fixed(1);
      case 0x05:
      case 0x12:
        return fixed(2);
      case 0x06:
      case 0x0e:
      case 0x10:
      case 0x13:
      case 0x17:
        return fixed(4);
      case 0x01:
      case 0x07:
      case 0x14:
      case 0x20:
        return fixed(8);
      case 0x0d:
      case 0x0f:
      case 0x15:
        return leb();
      case 0x16:
        return value(leb());
      case 0x08:
        return text(), 0;
      case 0x0a:
        return skip(fixed(1));
      case 0x03:
        return skip(fixed(2));
      case 0x04:
        return skip(fixed(4));
      case 0x09:
      case 0x18:
        return skip(leb());
      default:
        return 0;
    }
  }
  uint64_t skip(uint64_t bytes) { return at += bytes, 0; }
};

// What one source was compiled to. Most of it is read only when an address in it is asked for.
class Unit {
 public:
  // `entries` is just past the version in the unit's header.
  Unit(Reader entries, const char* end) : end_(end) {
    Reader table{image().section(".debug_abbrev").data() + entries.fixed(4)};
    while (const uint64_t code = table.leb()) {
      Shape& shape = shapes_[code];
      shape.tag = table.leb();
      table.skip(1);
      for (uint64_t name, form; name = table.leb(), form = table.leb(), name;) {
        shape.attributes.push_back({name, form});
      }
    }
    entries.skip(1);
    const Entry own = read_entry(entries);
    base_ = own.low, program_ = own.program, rest_ = entries;
    each_range(own, [&](Range range) { code_.push_back(range); });
  }

  // The line of the code, and then those of the calls that it was inlined at, going outwards.
  std::vector<Line> lines_at(uintptr_t offset) {
    const auto holds = [=](const Range& range) { return range.holds(offset); };
    if (std::none_of(code_.begin(), code_.end(), holds)) return {};
    if (files_.empty()) read_rows(), read_calls();
    std::vector<Line> found;
    const auto after = std::partition_point(rows_.begin(), rows_.end(),
                                            [=](const Row& row) { return row.start <= offset; });
    if (after == rows_.begin() || !holds(after[-1])) return {};
    found.push_back(line_of(after[-1]));
    for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
      if (holds(*call)) found.push_back(line_of(*call));
    }
    return found;
  }

 private:
  struct Shape {
    uint64_t tag;
    std::vector<std::pair<uint64_t, uint64_t>> attributes;
  };
  struct Row : Range {
    unsigned file = 1, line = 1, column = 0;
  };
  struct Entry {
    uint64_t tag = 0, low = 0, length = 0, ranges = ~0ull, program = 0;
    Row call;
  };
  static constexpr uint64_t kInlinedCall = 0x1d;

  // The linker leaves the code that it dropped at 0, 1 or the top of memory.
  static bool is_kept(uintptr_t address) { return intptr_t(address) > 1; }

  Line line_of(const Row& row) const {
    return {files_[row.file < files_.size() ? row.file : 0].c_str(), row.line, row.column};
  }

  Entry read_entry(Reader& from) {
    Entry entry;
    const Shape& shape = shapes_[from.leb()];
    entry.tag = shape.tag;
    for (const auto& [name, form] : shape.attributes) {
      const uint64_t value = from.value(form);
      switch (name) {
        case 0x10:
          entry.program = value;
          break;
        case 0x11:
          entry.low = value;
          break;
        case 0x12:
          entry.length = form == 0x01 ? value - entry.low : value;
          break;
        case 0x55:
          entry.ranges = value;
          break;
        case 0x57:
          entry.call.column = unsigned(value);
          break;
        case 0x58:
          entry.call.file = unsigned(value);
          break;
        case 0x59:
          entry.call.line = unsigned(value);
          break;
      }
    }
    return entry;
  }

  template <class Visit>
  void each_range(const Entry& entry, Visit visit) const {
    if (is_kept(entry.low) && entry.length) visit({entry.low, entry.length});
    if (entry.ranges == ~0ull) return;
    Reader list{image().section(".debug_ranges").data() + entry.ranges};
    for (uint64_t base = base_, low, high; low = list.fixed(8), high = list.fixed(8), low | high;) {
      if (low == ~0ull) {
        base = is_kept(high) ? high : 1ull << 63;
      } else if (is_kept(base + low)) {
        visit({base + low, high - low});
      }
    }
  }

  // An inner call comes after those around it.
  void read_calls() {
    for (Reader from = rest_; from.at < end_;) {
      const Entry entry = read_entry(from);
      if (entry.tag != kInlinedCall) continue;
      each_range(entry, [&](Range range) {
        static_cast<Range&>(calls_.emplace_back(entry.call)) = range;
      });
    }
  }

  void read_files(Reader from) {
    std::vector<std::string> folders = {""};
    while (*from.at) folders.push_back(from.text() + std::string("/"));
    files_ = {"?"};
    for (from.skip(1); *from.at; from.leb(), from.leb()) {
      const char* name = from.text();
      const uint64_t folder = from.leb();
      files_.push_back(*name == '/' ? name : folders[folder] + name);
    }
  }

  void read_rows() {
    Reader from{image().section(".debug_line").data() + program_};
    const uint64_t length = from.fixed(4);
    const char* end = from.at + length;
    const uint64_t version = from.fixed(2), header = from.fixed(4);
    Reader code{from.at + header};
    const uint64_t step = from.fixed(1);
    from.skip(version >= 4 ? 2 : 1);
    const int line_base = int8_t(from.fixed(1));
    const unsigned line_range = unsigned(from.fixed(1)), first_special = unsigned(from.fixed(1));
    const char* operands = from.at - 1;
    read_files({operands + first_special});

    Row row, open;
    bool kept = false;
    const auto emit = [&] {
      open.bytes = row.start - open.start;
      if (kept && open.start && open.bytes) rows_.push_back(open);
      open = row;
    };
    while (code.at < end) {
      const unsigned operation = unsigned(code.fixed(1));
      if (operation >= first_special) {
        row.start += (operation - first_special) / line_range * step;
        row.line += line_base + (operation - first_special) % line_range;
        emit();
        continue;
      }
      switch (operation) {
        case 0: {
          const uint64_t bytes = code.leb();
          if (*code.at == 1) emit(), row = open = {};
          if (*code.at == 2) kept = is_kept(row.start = Reader{code.at + 1}.fixed(8));
          code.skip(bytes);
          break;
        }
        case 1:
          emit();
          break;
        case 2:
          row.start += code.leb() * step;
          break;
        case 3:
          row.line += unsigned(code.leb(true));
          break;
        case 4:
          row.file = unsigned(code.leb());
          break;
        case 5:
          row.column = unsigned(code.leb());
          break;
        case 8:
          row.start += (255 - first_special) / line_range * step;
          break;
        case 9:
          row.start += code.fixed(2);
          break;
        default:
          for (int i = 0; i < operands[operation]; ++i) code.leb();
      }
    }
    std::sort(rows_.begin(), rows_.end(), [](auto& a, auto& b) { return a.start < b.start; });
  }

  const char* end_;
  Reader rest_;
  uint64_t base_ = 0, program_;
  std::map<uint64_t, Shape> shapes_;
  std::vector<Range> code_;
  std::vector<std::string> files_;
  std::vector<Row> rows_, calls_;
};

// Empty if they are unknown. One thread at a time may ask.
inline std::vector<Line> lines_of_call(uintptr_t return_address) {
  static std::vector<Unit>& units = *[] {
    auto* found = new std::vector<Unit>;
    const std::string_view all = image().section(".debug_info");
    for (Reader from{all.data()}; from.at < all.data() + all.size();) {
      const uint64_t length = from.fixed(4);
      Reader unit = from;
      from.skip(length);
      if (unit.fixed(2) == 4) found->emplace_back(unit, from.at);
    }
    return found;
  }();
  for (Unit& unit : units) {
    std::vector<Line> found = unit.lines_at(return_address - 1 - image().base);
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace cuwheel::check

// The places in the code that access memory, and whose code each is.
#pragma once

#include <unwind.h>

#include <array>
#include <atomic>

#include "lines.h"
#include "lock.h"

namespace cuwheel::check {

struct Place {
  static constexpr unsigned kMost = 1 << 16;

  std::vector<Line> lines;
  const Line* users = nullptr;  // The innermost that is not a library's, if one is.
  bool in_thrust = false;
  // The emulation's own code, whose state is in ordinary memory.
  bool is_emulation = false;
  // It reads a value that an atomic then confirms, or that it waits for, so it expects a race.
  std::atomic<bool> expects_change{false};
  std::atomic<bool> is_suspect{false};
  std::atomic<uint64_t> read_unset_in{0};  // The last launch in which it did.

  // The first is null, and stands for all those that came too late to get a number.
  static inline Place* numbered[kMost];

  static Place& at(uintptr_t return_address) {
    const Locked lock;
    static auto& all = *new std::map<uintptr_t, Place>;
    return all.try_emplace(return_address, return_address).first->second;
  }

  explicit Place(uintptr_t return_address) : lines(lines_of_call(return_address)) {
    bool is_first = true;
    for (const Line& line : lines) {
      const auto in = [&](const char* part) { return strstr(line.file, part) != nullptr; };
      in_thrust |= in("/thrust/");
      if (in("/include/c++/") || in("/usr/include/") || in("/thrust/") || in("/cuda/std/"))
        continue;
      const bool is_ours = in("_emulation/include/") || in("_emulation/check/");
      // These two only follow pointers that they are given.
      if (is_first) is_emulation = is_ours && !in("/atomics.h") && !in("/intrinsics.h");
      is_first = false;
      if (!is_ours) {
        users = &line;
        break;
      }
    }
  }

  unsigned number() {
    if (number_ < kMost) return number_;
    const Locked lock;
    static unsigned count = 0;
    if (count + 1 == kMost) return number_ = 0;
    numbered[++count] = this;
    return number_ = count;
  }

  std::string text() const {
    if (lines.empty()) return "an unknown line";
    const Line& line = users ? *users : lines.back();
    return line.file + (":" + std::to_string(line.number));
  }

  // The compiler splits the copy of a struct into pieces, which have this in common.
  bool is_other_piece_of(const Place& other) const {
    const auto same = [](const Line& a, const Line& b) {
      return a.file == b.file && a.number == b.number && a.column == b.column;
    };
    return this != &other &&
           std::equal(lines.begin(), lines.end(), other.lines.begin(), other.lines.end(), same);
  }

 private:
  std::atomic<unsigned> number_{kMost};
};

// The calls that led somewhere. Their lines are looked up only for a report.
class Trace {
 public:
  static Trace here() {
    Trace trace;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* out) {
          Trace& own = *static_cast<Trace*>(out);
          own.calls_[own.count_++] = _Unwind_GetIP(frame);
          return own.count_ < own.calls_.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &trace);
    return trace;
  }

  const Place* users() const {
    for (unsigned i = 0; i < count_; ++i) {
      if (const Place& place = Place::at(calls_[i]); place.users) return &place;
    }
    return nullptr;
  }

 private:
  std::array<uintptr_t, 10> calls_ = {};
  unsigned count_ = 0;
};

}  // namespace cuwheel::check

// Wording a finding, and what then happens to the launch and to the process.
#pragma once

#include <set>

#include "order.h"

namespace cuwheel::check {

inline std::string counted(size_t bytes) {
  return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

inline std::string coordinates(uint64_t rank, dim3 size) {
  return std::to_string(rank % size.x) + "," + std::to_string(rank / size.x % size.y) + "," +
         std::to_string(rank / size.x / size.y);
}

// From the name of its loop, whose first template argument is local to the kernel.
inline std::string kernel_name(const Grid& grid) {
  std::string name = image().symbol_at(uintptr_t(grid.run_threads)).demangled();
  for (const std::string_view before : {"checked_loop<", "cuwheel::run<"}) {
    const size_t at = name.find(before);
    if (at != name.npos) name.erase(0, at + before.size());
  }
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  for (size_t at; (at = name.find(kUnnamed)) != name.npos;) name.erase(at, kUnnamed.size());
  for (size_t at = 0, depth = 0; at < name.size(); ++at) {
    depth += (name[at] == '<') - (name[at] == '>');
    const auto starts = [&](std::string_view text) { return !name.compare(at, text.size(), text); };
    if (!depth && (starts("(") || starts("::{") || starts("::$") || starts("::cuwheel_tag"))) {
      name.resize(at);
    }
  }
  return name.substr(name.rfind("void ", 0) ? 0 : 5, 200);
}

inline std::string describe(const Region& region, uintptr_t address) {
  std::string text = "offset " + std::to_string(intptr_t(address - region.start)) + " of ";
  text += region.kind == Region::kShared ? "__shared__ " + region.name : region.name;
  text += " (" + counted(region.bytes);
  if (const Place* place = region.allocated_at.users()) text += ", from " + place->text();
  if (const Place* place = region.freed_at.users()) text += ", freed at " + place->text();
  return text + ")";
}

// One side of a finding.
struct Party {
  const Place* place;
  uint64_t block;
  unsigned thread, manner;

  static Party of(Record record) {
    return {Place::numbered[place_of(record)], Timeline::get().block_of(record), thread_of(record),
            unsigned(record % kOnePlace)};
  }
  std::string where() const { return place ? place->text() : "an unknown line"; }
  std::string text(const Grid& grid, const char* verb = nullptr) const {
    const char* plain = manner & kWrite ? "writes" : "reads";
    return "\n  " + where() + ": block " + coordinates(block, grid.blocks) + ", thread " +
           coordinates(thread, grid.threads) + (manner & kAtomic ? " atomically " : " ") +
           (verb ? verb : plain);
  }
};

struct Finding {
  cudaError_t error;
  const char* ignorable_as;  // Null for what would corrupt the process if it went on.
  std::vector<std::string> places;
  std::string title, details;
};

class Reporter {
 public:
  static constexpr int kExitStatus = 66;

  static Reporter& get() {
    static Reporter& only = *new Reporter;
    return only;
  }

  // Whether it has failed the launch.
  bool report(Grid& grid, const Finding& finding) {
    const Locked lock;
    if (finding.ignorable_as && is_ignored(finding)) return false;
    const bool goes_on = finding.ignorable_as && continues_;
    const std::string identity = finding.title + finding.places.front() + finding.places.back();
    if (goes_on ? !seen_.insert(identity).second : grid.fault.claimed.load()) return !goes_on;
    const std::string text = finding.places.front() + ": " + finding.title + " in kernel " +
                             kernel_name(grid) + finding.details;
    goes_on ? void(fprintf(stderr, "emulated CUDA: %s\n", text.c_str()))
            : grid.fault.set(finding.error, text.c_str());
    // The caller of a library's `launch` gets the text, and decides.
    if (goes_on || !grid.standalone) {
      summary_ += text + "\n";
      process_ = getpid();
    }
    return !goes_on;
  }

  bool ignores(const char* kind) const { return ignored_.count(kind); }

  // Much code checks no status, and a test runner hides the output of a test that passes.
  static void fail_process() {
    if (process_ != getpid()) return;
    fprintf(stderr, "emulated CUDA: the exit status is %d, because the check found:\n%s",
            kExitStatus, get().summary_.c_str());
    fflush(nullptr);
    _exit(kExitStatus);
  }

 private:
  static std::string variable(const char* name) { return getenv(name) ? getenv(name) : ""; }

  Reporter() {
    const std::string mode = variable("CUWHEEL_CHECK_CONTINUE");
    continues_ = !mode.empty() && mode != "0";
    if (continues_ && mode != "1") refuse("CUWHEEL_CHECK_CONTINUE", mode, "0 or 1");
    const std::string list = variable("CUWHEEL_CHECK_IGNORE");
    for (size_t at = 0, end; (at = list.find_first_not_of(", ", at)) != list.npos; at = end) {
      const std::string word = list.substr(at, (end = list.find(',', at)) - at);
      const size_t colon = word.find_last_not_of("0123456789");
      const bool is_line = colon && colon < word.size() - 1 && word[colon] == ':';
      if (!is_line && word != "race" && word != "unset" && word != "host-pointer") {
        refuse("CUWHEEL_CHECK_IGNORE", word, "race, unset, host-pointer or FILE:LINE");
      }
      ignored_.insert(word);
    }
  }

  static void refuse(const char* name, const std::string& value, const char* choices) {
    fprintf(stderr, "emulated CUDA: %s has '%s'. Give %s.\n", name, value.c_str(), choices);
    _exit(2);
  }

  bool is_ignored(const Finding& finding) const {
    for (const std::string& place : finding.places) {
      for (size_t at = 0;; ++at) {
        if (ignored_.count(place.substr(at))) return true;
        if ((at = place.find('/', at)) == place.npos) break;
      }
    }
    return ignores(finding.ignorable_as);
  }

  bool continues_;
  std::set<std::string> ignored_, seen_;
  std::string summary_;
  static inline pid_t process_ = 0;
};

inline Finding race(const Grid& grid, const Region& region, uintptr_t address, Record own,
                    Record other) {
  const Party a = Party::of(own), b = Party::of(other);
  const char* fix = a.block != b.block
                        ? "Use atomics, __threadfence() before a signal, or separate kernels."
                    : a.thread / 32 != b.thread / 32
                        ? "Put __syncthreads() between them, or use atomics."
                        : "Put __syncwarp() or __syncthreads() between them, or use atomics.";
  return {cudaErrorLaunchFailure,
          "race",
          {a.where(), b.where()},
          region.is_shared() ? "race on shared memory" : "race on global memory",
          a.text(grid) + " at " + describe(region, address) + b.text(grid) +
              " there\n  Nothing orders the two. " + fix};
}

}  // namespace cuwheel::check

// The launch that is being checked. The pool runs one at a time.
#pragma once

#include "../include/cuwheel/variables.h"
#include "reports.h"

namespace cuwheel::check {

// What other threads may see of a system thread's work.
struct Progress {
  const Cell* stamp;
  std::atomic<uint64_t> accesses{0};
  std::atomic<bool> is_waiting{false};
};

class Session {
 public:
  Grid* grid = nullptr;
  uint64_t number = 0;
  std::set<const Progress*> workers;

  static Session& get() {
    static Session& only = *new Session;
    return only;
  }

  void begin(Grid& its_grid) {
    const Locked lock;
    grid = &its_grid, ++number;
    Reporter::get();
    Regions::get().set_in_use(true);
    Timeline::get().begin_launch();
    if (image().section(".debug_line").empty() || image().section(".symtab").empty()) {
      grid->fault.set(cudaErrorInvalidKernelImage,
                      "a check build requires its line information. Do not strip or compress it");
    }
  }

  void end() {
    const Locked lock;
    for (const auto& [place, finding] : std::exchange(suspects_, {})) {
      place->is_suspect = false;
      if (!place->expects_change) Reporter::get().report(*grid, finding);
    }
    report_deferred();
    for (Region* region : std::exchange(borrowed_, {})) Regions::get().remove(*region);
    Timeline::get().end_launch();
    Regions::get().set_in_use(false);
  }

  // A race, unless by the end of the launch the read has turned out to expect it.
  void suspect(Place& read, const Finding& finding) {
    const Locked lock;
    suspects_.push_back({&read, finding});
  }

  // A read of unset memory often comes of a race, whose report is of more use.
  void defer(const Finding& finding) {
    const Locked lock;
    deferred_.push_back(finding);
  }
  void report_deferred() {
    const Locked lock;
    for (const Finding& each : std::exchange(deferred_, {})) Reporter::get().report(*grid, each);
  }

  // Null for memory that is not the device's.
  Region* region_at(uintptr_t address, bool by_user, bool may_borrow) {
    const Locked lock;
    Region* region = Regions::get().holding(address);
    if (!region) region = variable_at(address, by_user);
    const bool takes_host = grid->standalone || Reporter::get().ignores("host-pointer");
    if (!region && may_borrow && takes_host) region = borrow(address);
    if (region && std::exchange(region->launch, number) != number) region->units = 0;
    return region;
  }

  // A hook runs before its access, so the write that `record` stands for may be yet to happen.
  void await_write(Record record, Progress& own) {
    const Progress* writer = nullptr;
    uint64_t accesses = 0;
    own.is_waiting = true;
    for (const double start = seconds(); seconds() - start < 2; sched_yield()) {
      const Locked lock;
      const auto found = std::find_if(workers.begin(), workers.end(), [=](const Progress* each) {
        return (*each->stamp ^ record) < kOneThread;
      });
      if (found == workers.end() || (*found)->is_waiting) break;
      if (!writer) writer = *found, accesses = writer->accesses;
      if (writer->accesses != accesses) break;
    }
    own.is_waiting = false;
  }

 private:
  static Region* add(Region::Kind kind, Range range, const std::string& name) {
    Region* region = Regions::get().add(std::make_unique<Region>(kind, range));
    if (region) region->name = name;
    return region;
  }

  static Region* variable_at(uintptr_t address, bool by_user) {
    if (!image().part_at(address, true).bytes) return nullptr;
    if (const Variable* found = Variable::holding(reinterpret_cast<void*>(address))) {
      return add(Region::kVariable, {found->start, found->bytes}, found->name);
    }
    if (!by_user) return nullptr;
    // The table lacks templates, and the static variables of device functions.
    const Symbol symbol = image().symbol_at(address);
    const std::string name = symbol.demangled();
    const std::string_view kind = symbol.name.substr(0, 3);
    const bool may_be = kind == "_ZZ" || (kind != "_ZG" && name.find('<') != name.npos);
    if (!may_be || name.find("cuwheel_variable") != name.npos) return nullptr;
    return add(Region::kVariable, symbol, name.substr(name.rfind(':') + 1));
  }

  // Host memory, whose bounds are unknown. The caller of a library's `launch` has no other.
  Region* borrow(uintptr_t address) {
    constexpr uintptr_t kPiece = 1 << 20;
    if (address < 64 << 10) return nullptr;
    const auto [below, above] = Regions::get().around(address);
    const uintptr_t start = std::max(address & -kPiece, below ? below->end() : 0);
    const uintptr_t end = std::min((address & -kPiece) + kPiece, above ? above->start : ~0ul);
    Region* region = add(Region::kBorrowed, {start, end - start}, "a piece of host memory");
    if (region) borrowed_.push_back(region), region->reach = 0;
    return region;
  }

  std::vector<std::pair<Place*, Finding>> suspects_;
  std::vector<Finding> deferred_;
  std::vector<Region*> borrowed_;
};

}  // namespace cuwheel::check

// A system thread's part in a launch: finding what each access touches, and having it checked.
#pragma once

#include <unordered_map>

#include "races.h"
#include "shared_memory.h"
#include "unset.h"

namespace cuwheel::check {

class Worker {
 public:
  Range exempt;  // The running thread's stack, or everything while the scheduler runs.
  Clock clock;
  Races races{clock};
  SharedMemory shared;
  Block* block = nullptr;

  // Null outside a kernel. A thread_local would cost a call at each access.
  static CUWHEEL_INLINE Worker* current() {
    const uintptr_t thread = thread_pointer();
    const Seat& seat = seat_of(thread);
    if (__builtin_expect(seat.thread.load(std::memory_order_relaxed) == thread, 1)) {
      return seat.worker;
    }
    return unseated_.load(std::memory_order_relaxed) ? find_unseated() : nullptr;
  }

  static Worker& own() {
    static thread_local std::unique_ptr<Worker> worker;
    if (worker) return *worker;
    const Inside inside;
    return *(worker = std::make_unique<Worker>());
  }

  void join(Block& its_block) {
    if (!thread_locals_.bytes) thread_locals_ = image().thread_locals();
    const Locked lock;
    block = &its_block;
    suspend();
    forget_regions();
    shared.begin_launch(its_block, Session::get().grid->shared_bytes);
    Session::get().workers.insert(&races.progress);
    Seat& seat = seat_of(thread_pointer());
    seat.thread ? void(++unseated_) : void((seat.worker = this, seat.thread = thread_pointer()));
  }

  void part() {
    races.leave_thread();
    const Locked lock;
    block = nullptr;
    Session::get().workers.erase(&races.progress);
    Seat& seat = seat_of(thread_pointer());
    seat.thread == thread_pointer() ? void(seat.thread = 0) : void(--unseated_);
  }

  void suspend() { exempt = {0, SIZE_MAX}; }

  void forget_regions() {
    for (View& view : views_) view.code = 0;
    recent_ = {};
  }

  // A plain access, by the call that returns to `code`. Each step is slower than the one before,
  // and a function of its own, so that the first saves no register.
  template <unsigned Bytes, bool Writes>
  static CUWHEEL_INLINE void access(uintptr_t address, uintptr_t code) {
    const uintptr_t thread = thread_pointer();
    const Seat& seat = seat_of(thread);
    if (__builtin_expect(seat.thread.load(std::memory_order_relaxed) != thread, 0)) {
      if (unseated_.load(std::memory_order_relaxed)) access_unseated<Bytes, Writes>(address, code);
      return;
    }
    Worker& worker = *seat.worker;
    const View& view = worker.view_of(code);
    if (__builtin_expect(view.code != code || address - view.start > view.room, 0)) {
      if (!worker.exempt.holds(address)) worker.examine({address, Bytes}, Writes, code);
      return;
    }
    if (view.kind == View::kShared) {
      if constexpr (!Writes && Bytes <= 4) {
        const Record own = worker.clock.stamp + view.place_and_manner;
        if (Races::joins_readers(worker.clock, view.cells, address / Bytes, own)) return;
      }
      return worker.access_in_view<Bytes, Writes, true>(address, code, view);
    }
    if (view.kind == View::kUnchecked) return;
    if constexpr (Bytes <= 4) {
      const Record own = worker.clock.stamp + view.place_and_manner;
      if (is_ordinary<Bytes, Writes>(view, address) &&
          Races::is_alone<Writes>(worker.clock, view.cells, address / Bytes, own)) {
        return;
      }
    }
    worker.access_in_view<Bytes, Writes, false>(address, code, view);
  }

  // Any access. Tells whether the memory is of a kind that threads synchronise through.
  CUWHEEL_OUTLINE bool examine(Range range, unsigned manner, uintptr_t code, bool updates = false) {
    if (exempt.holds(range.start) || !range.bytes || is_inside) return false;
    const Inside inside;
    Place& site = place_at(code);
    View& view = view_of(code);
    Region* region = region_at(range.start, site);
    if (!region || region->is_freed) {
      const Range allowed = region ? Range{} : other_memory(range.start, code);
      if (!allowed.bytes) refuse(range, manner, code);
      if (allowed.bytes >= range.bytes) view = {code, allowed.start, allowed.bytes - range.bytes};
      return thread_locals_.holds(range.start);
    }
    if (range.bytes > region->end() - range.start) {
      if (region->kind != Region::kBorrowed || region->reach) refuse(range, manner, code);
      range.bytes = region->end() - range.start;
    }
    Place& place = users_place(code);
    const Record own = clock.stamp + place.number() * kOnePlace + manner;
    if (manner == kVolatile) races.note_volatile_read(place);
    if (updates || !(manner & kWrite)) check_is_set(*region, range, own);
    races.check(*region, range, own);
    if (&place == &site) {
      const unsigned unit = range.bytes < 3 ? unsigned(range.bytes) : 4;
      view = {code,
              region->start,
              region->bytes - range.bytes,
              region,
              region->cells(unit),
              unsigned(own % kOneThread),
              region->is_shared() ? View::kShared : View::kGlobal};
    }
    return true;
  }

  // The standard library's code counts as that of its caller.
  bool is_emulation(uintptr_t code) {
    if (exempt.bytes == SIZE_MAX) return true;
    const Inside inside;
    const auto decides = [](const Place& each) { return each.users || each.is_emulation; };
    const Place* place = decides(place_at(code)) ? &place_at(code) : caller(code, decides);
    return place && place->is_emulation;
  }

  // Reports what the compiler's own test has found, if this is memory that a GPU would mind it in.
  void report_misaligned(uintptr_t address, const char* type, size_t alignment, uintptr_t code) {
    if (exempt.holds(address) || is_inside) return;
    const Inside inside;
    const Region* region = region_at(address, place_at(code));
    if (!region) return;
    stop(cudaErrorMisalignedAddress, nullptr, "misaligned address", code, kRead, "accesses",
         type + (" at " + describe(*region, address)) + "\n  The address must be a multiple of " +
             std::to_string(alignment) + ".");
  }

  // The compiler knows a variable's size, so it sees an overflow into the next variable too.
  void report_overflow(uintptr_t address, const char* type, uintptr_t code) {
    if (exempt.bytes == SIZE_MAX || is_inside) return;
    const Inside inside;
    const char* what = exempt.holds(address) ? "a local variable" : "a device variable";
    stop(cudaErrorIllegalAddress, nullptr, "access out of bounds", code, kRead, "accesses",
         type + std::string(" outside ") + what);
  }

 private:
  // What an access in the code touched last.
  struct alignas(64) View {
    uintptr_t code, start;
    size_t room;
    const Region* region = nullptr;
    Cells cells = {};
    unsigned place_and_manner = 0;
    enum Kind { kUnchecked, kGlobal, kShared } kind = kUnchecked;
  };
  struct Seat {
    std::atomic<uintptr_t> thread;
    Worker* worker;
  };

  static CUWHEEL_INLINE uintptr_t thread_pointer() {
#if defined(__x86_64__)
    uintptr_t pointer;
    asm("movq %%fs:0, %0" : "=r"(pointer));
    return pointer;
#elif defined(__aarch64__)
    return uintptr_t(__builtin_thread_pointer());
#else
    return uintptr_t(pthread_self());
#endif
  }
  static CUWHEEL_INLINE Seat& seat_of(uintptr_t thread) {
    return seats_[(thread >> 12) % std::size(seats_)];
  }
  static CUWHEEL_OUTLINE Worker* find_unseated() {
    return running && !is_inside && own().block ? &own() : nullptr;
  }

  CUWHEEL_INLINE View& view_of(uintptr_t code) { return views_[code % std::size(views_)]; }

  template <unsigned Bytes, bool Writes>
  static CUWHEEL_OUTLINE void access_unseated(uintptr_t address, uintptr_t code) {
    if (Worker* worker = find_unseated()) worker->examine({address, Bytes}, Writes, code);
  }

  // Whether the records of one unit are all that there is to look at.
  template <unsigned Unit, bool Writes>
  static CUWHEEL_INLINE bool is_ordinary(const View& view, uintptr_t address) {
    if (address % Unit || view.region->units.load(std::memory_order_relaxed) != Unit) return false;
    if (Writes) return true;
    if (Unit < 4) return !looks_unset(address);
    return *reinterpret_cast<const volatile uint32_t*>(address) != kUnset;
  }

  template <unsigned Bytes, bool Writes, bool Shared>
  CUWHEEL_OUTLINE void access_in_view(uintptr_t address, uintptr_t code, const View& view) {
    constexpr unsigned kUnit = Bytes < 4 ? Bytes : 4;
    const Record own = clock.stamp + view.place_and_manner;
    bool passes = is_ordinary<kUnit, Writes>(view, address);
    for (size_t i = 0; passes && i < Bytes / kUnit; ++i) {
      passes = Races::passes<Writes, Shared>(clock, view.cells, address / kUnit + i, own);
    }
    if (!passes) examine({address, Bytes}, Writes, code);
  }

  Place& place_at(uintptr_t code) {
    auto& recent = recent_places_[code / 4 % std::size(recent_places_)];
    if (recent.first == code) return *recent.second;
    Place*& place = places_[code];
    if (!place) place = &Place::at(code);
    recent = {code, place};
    return *place;
  }

  // For a library's function that was not inlined, the call of it.
  Place& users_place(uintptr_t code) {
    Place& own = place_at(code);
    Place* found = own.users ? &own : caller(code, [](const Place& each) { return each.users; });
    return found ? *found : own;
  }

  // The first that is wanted, of the calls that led to the function which holds `code`.
  template <class Wanted>
  Place* caller(uintptr_t code, Wanted is_wanted) {
    const auto* frame = static_cast<const uintptr_t*>(__builtin_frame_address(0));
    bool is_outside = false;
    for (const uintptr_t* inner = nullptr; frame > inner && exempt.holds(uintptr_t(frame + 1));) {
      const uintptr_t call = frame[1] & (~0ull >> 16);  // The upper bits may hold a signature.
      if (is_outside && is_wanted(place_at(call))) return &place_at(call);
      is_outside |= call == code;
      inner = std::exchange(frame, reinterpret_cast<const uintptr_t*>(*frame));
    }
    return nullptr;
  }

  Region* region_at(uintptr_t address, const Place& site) {
    for (Region* region : shared.regions()) {
      if (region->holds(address)) return region;
    }
    for (Region* region : recent_) {
      if (region && region->holds(address)) return region;
    }
    if (own_memory(address, site).bytes || is_in_block(address)) return nullptr;
    const Locked lock;
    const bool by_user = !site.is_emulation;
    Region* region = Session::get().region_at(address, by_user, by_user && !nearest(address));
    if (region) recent_[++recent_count_ % recent_.size()] = region;
    return region;
  }

  bool is_in_block(uintptr_t address) const { return address - uintptr_t(block) < sizeof *block; }

  // The built-in variables, constants, and the block's state.
  Range own_memory(uintptr_t address, const Place& site) const {
    if (thread_locals_.holds(address)) return thread_locals_;
    if (!is_in_block(address)) return image().part_at(address, false);
    const Range dynamic{uintptr_t(block->dynamic_shared), sizeof block->dynamic_shared};
    if (!site.is_emulation || dynamic.holds(address)) return {};
    return address < dynamic.start ? Range{uintptr_t(block), dynamic.start - uintptr_t(block)}
                                   : Range{dynamic.end(), uintptr_t(block + 1) - dynamic.end()};
  }

  // Memory around `address` that is in no region, and yet may be accessed from there.
  Range other_memory(uintptr_t address, uintptr_t code) {
    if (const Range own = own_memory(address, place_at(code)); own.bytes) return own;
    const Range page{address & -4096, 4096};
    const Region* near = nearest(address);
    // The emulation's state may lie beside a variable, but not in the margin of other memory.
    if (address < 64 << 10 || (near && near->reach > 64)) return {};
    if (is_emulation(code)) return page;
    if (!image().part_at(address, true).bytes) return {};
    const Symbol symbol = image().symbol_at(address);
    const bool is_guard = symbol.name.substr(0, 4) == "_ZGV";
    return is_guard || symbol.name.find("N7cuwheel") != symbol.name.npos ? Range(symbol) : Range{};
  }

  // The region that an access was meant for, if any is near.
  const Region* nearest(uintptr_t address) const {
    const Locked lock;
    const Region* best = nullptr;
    const auto consider = [&](const Region* region) {
      if (!region || region->distance(address) > region->reach) return;
      if (region->kind == Region::kDynamicShared && !is_in_block(address)) return;
      if (!best || region->distance(address) < best->distance(address)) best = region;
    };
    for (const Region* region : shared.regions()) consider(region);
    for (const Region* region : Regions::get().around(address)) consider(region);
    return best;
  }

  void check_is_set(const Region& region, Range range, Record own) {
    const Record since = clock.earliest_write(region.is_shared());
    if (!is_unset(region, range, since) || may_be_padding(region, range.start, own)) return;
    Place* place = Place::numbered[place_of(own)];
    const uint64_t launch = Session::get().number;
    if (place && place->read_unset_in.exchange(launch) == launch) return;
    const Party party = Party::of(own);
    Session::get().defer({cudaErrorLaunchFailure,
                          "unset",
                          {party.where()},
                          "read of unset memory",
                          party.text(*Session::get().grid, "reads") + " " + counted(range.bytes) +
                              " at " + describe(region, range.start) +
                              "\n  Nothing has written there."});
  }

  // Returns only if the user has asked for that.
  void refuse(Range range, unsigned manner, uintptr_t code) {
    for (const intptr_t by : {-64, -32, -16, -4, 32}) {
      Session::get().region_at(range.start + by, false,
                               false);  // A variable is entered at its first use.
    }
    const char *title = "access out of bounds", *ignorable_as = nullptr;
    char address[24];
    snprintf(address, sizeof address, "%#zx", size_t(range.start));
    std::string what = counted(range.bytes) + " at ";
    const Symbol symbol = image().symbol_at(range.start);
    const Region* region = nearest(range.start);
    const bool is_of_host = symbol.bytes && symbol.name.find("cuwheel") == symbol.name.npos &&
                            !(region && region->holds(range.start));
    if (region && !is_of_host) {
      if (region->is_freed) title = "use after free";
      what += describe(*region, range.start);
    } else if (range.start < 64 << 10) {
      title = "null pointer", what += address;
    } else {
      title = "host pointer", ignorable_as = "host-pointer";
      what += (is_of_host ? symbol.demangled() : address) +
              ", which is not device memory\n  Use cudaMalloc, cudaMallocManaged or "
              "cudaHostRegister. If this memory is from one, the index is far out of bounds.";
    }
    stop(cudaErrorIllegalAddress, ignorable_as, title, code, manner, nullptr, what);
    view_of(code) = {code, range.start & -4096, 4096};
  }

  void stop(cudaError_t error, const char* ignorable_as, const char* title, uintptr_t code,
            unsigned manner, const char* verb, const std::string& what) {
    Grid& grid = *Session::get().grid;
    const Party party{&users_place(code), clock.block, clock.thread(), manner};
    // An unset index is the likelier cause.
    if (!ignorable_as) Session::get().report_deferred();
    const std::string details = party.text(grid, verb) + " " + what;
    if (!Reporter::get().report(grid, {error, ignorable_as, {party.where()}, title, details}))
      return;
    is_inside = false;
    suspend();
    block->abandon();
  }

  static inline Seat seats_[1 << 16];
  static inline std::atomic<unsigned> unseated_{0};
  View views_[1024];
  Range thread_locals_;
  std::array<Region*, 8> recent_;
  unsigned recent_count_ = 0;
  std::pair<uintptr_t, Place*> recent_places_[256];
  std::unordered_map<uintptr_t, Place*> places_;
};

}  // namespace cuwheel::check

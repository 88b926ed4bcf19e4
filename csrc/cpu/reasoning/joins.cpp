// Nearly every access here misses the cache, so each loop asks for its memory some items ahead.
#include "core/reasoning/joins.h"

#include <numeric>

#include "cpu/reasoning/triple_sort.h"
#include "cpu/runtime/backend.h"
#include "cpu/runtime/pieces.h"

namespace ck::cpu {
namespace {

constexpr Index kPiece = 1 << 13, kCachedPiece = 1 << 10, kAhead = 16;

// Calls use(i, find(i)) for each i in [first, last), with `find` running ahead.
template <class Find, class Use>
void looking_ahead(Index first, Index last, const Find& find, const Use& use) {
  constexpr Index kWindow = 2 * kAhead;
  decltype(find(first)) found[kWindow];
  for (Index i = first; i < std::min(first + kWindow, last); ++i) found[i % kWindow] = find(i);
  for (Index i = first; i < last; ++i) {
    use(i, found[i % kWindow]);
    if (i + kWindow < last) found[i % kWindow] = find(i + kWindow);
  }
}

class CpuJoiner final : public Joiner {
 public:
  Index batch() const override { return 1 << 18; }

  Index select(const Triple* triples, Index first, Index last, const Shape& pattern,
               Row* out) override {
    std::atomic<Index> count{0};
    in_pieces(last - first, 4 * kPiece, [&](Index begin, Index end) {
      Appender found(out, count);
      const Shape shape = pattern;
      for (auto row = static_cast<Row>(first + begin); row < first + end; ++row) {
        if (shape.matches(triples[row])) found.push(row);
      }
    });
    return count;
  }

  void group(const Matches& matches, const Groups& groups) override {
    // Each place moves on as its bucket is filled, and ends as the start of the next.
    const auto find = [&](Index i) {
      if (i % kPiece == 0) check_interrupt();
      Row* const place = groups.starts + groups.bucket(groups.key(matches[i])) + 1;
      prefetch(place);
      return place;
    };
    looking_ahead(0, matches.count, find, [](Index, Row* place) { ++place[1]; });
    std::partial_sum(groups.starts, groups.starts + groups.buckets + 2, groups.starts);
    looking_ahead(0, matches.count, find,
                  [&](Index i, Row* place) { groups.entries[(*place)++] = matches[i]; });
  }

  Index count_pairs(const Join& shared) override {
    in_pieces(shared.probes.count, kPiece, [&](Index first, Index last) {
      const Join join = shared;
      const auto find = [&](Index i) {
        const Row* const start = join.groups.starts + join.groups.bucket(join.key(join.probes[i]));
        prefetch(start);
        return start;
      };
      looking_ahead(first, last, find, [&](Index i, const Row* start) {
        join.firsts[i] = start[0];
        join.offsets[i + 1] = start[1] - start[0];
      });
    });
    shared.offsets[0] = 0;
    std::partial_sum(shared.offsets, shared.offsets + shared.probes.count + 1, shared.offsets);
    return shared.offsets[shared.probes.count];
  }

  void conclude(const Join& shared, Index first_pair, Index count, Triple* out) override {
    in_pieces(count, kPiece, [&](Index first, Index last) {
      const Join join = shared;
      const Index* const offsets = join.offsets;
      Index pair = first_pair + first;
      Index at = std::upper_bound(offsets, offsets + join.probes.count, pair) - offsets - 1;
      for (; pair < first_pair + last; ++at) {
        if (at + kAhead < join.probes.count)
          prefetch(join.groups.entries + join.firsts[at + kAhead]);
        const Triple probe = join.probes[at];
        const Triple* entry = join.groups.entries + join.firsts[at] + (pair - offsets[at]);
        for (const Index end = std::min(offsets[at + 1], first_pair + last); pair < end; ++pair) {
          out[pair - first_pair] = join.conclude(probe, *entry++);
        }
      }
    });
  }

  // One copy of each new triple wins a slot, which names the candidate until it has a row.
  Index insert(const TripleSet& shared, const Triple* candidates, Index count) override {
    constexpr Row kCandidate = Row{1} << 31;
    std::atomic<Index> size{shared.size};
    in_pieces(count, kCachedPiece, [&](Index first, Index last) {
      const TripleSet set = shared;
      Slot* won[kCachedPiece];
      Index wins = 0;
      const auto find = [&](Index i) {
        const Slot mine = Slot{candidates[i].hash()} << 32 | kCandidate | i;
        prefetch(set.slots + set.home(mine));
        prefetch(set.slots + std::min(set.home(mine) + 3, set.slot_count));  // Where probing leads.
        return mine;
      };
      looking_ahead(first, last, find, [&](Index i, Slot mine) {
        if (candidates[i].s == kNoTerm) return;
        for (Index at = set.home(mine);; at = set.after(at)) {
          std::atomic<Slot>& place = atomically(set.slots[at]);
          Slot slot = place.load(std::memory_order_acquire);
          if (slot == kFreeSlot && place.compare_exchange_strong(slot, mine)) {
            won[wins++] = set.slots + at;
            return;
          }
          if ((slot ^ mine) >> 32 != 0) continue;
          const Triple* const home = slot & kCandidate ? candidates : set.triples;
          if (home[slot % kCandidate] == candidates[i]) return;
        }
      });
      for (Index i = 0, row = size.fetch_add(wins, kRelaxed); i < wins; ++i, ++row) {
        const Slot slot = atomically(*won[i]).load(kRelaxed);
        set.triples[row] = candidates[slot % kCandidate];
        atomically(*won[i]).store(slot >> 32 << 32 | row, std::memory_order_release);
      }
    });
    return size - shared.size;
  }

  void rehash(const Slot* old, Index old_count, const TripleSet& shared) override {
    in_pieces(old_count, 8 * kPiece, [&](Index first, Index last) {
      const TripleSet set = shared;
      for (Index i = first; i < last; ++i) {
        if (old[i] == kFreeSlot) continue;
        for (Index at = set.home(old[i]);; at = set.after(at)) {
          std::atomic<Slot>& place = atomically(set.slots[at]);
          Slot slot = place.load(kRelaxed);
          if (slot == kFreeSlot && place.compare_exchange_strong(slot, old[i], kRelaxed)) break;
        }
      }
    });
  }

  void sort(Triple* triples, Index count, const std::vector<Digit>& digits, Triple* out) override {
    sort_triples(triples, count, digits, out);
  }
};

}  // namespace

std::unique_ptr<Joiner> Cpu::make_joiner() { return std::make_unique<CpuJoiner>(); }

}  // namespace ck::cpu

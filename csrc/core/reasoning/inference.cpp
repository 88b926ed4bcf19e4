// Semi-naive evaluation. Each pattern of a rule lists the triples that match it, and a new match
// is joined only with those of the other pattern that have had their own turn. So every pair is
// tried once. Pairs are tried in batches, which keeps memory in proportion to the result.
#include "core/reasoning/inference.h"

#include <functional>
#include <tuple>
#include <utility>

#include "core/runtime/interrupt.h"
#include "core/runtime/nvtx.h"

namespace ck {
namespace {

constexpr Index kMostTriples = Index{1} << 30;

// An index over some of a pattern's matches.
struct Run {
  Pooled<Row> starts;
  Pooled<Triple> entries;

  Groups groups(Picks key) const { return {key, starts.size() - 2, starts.data(), entries.data()}; }
};

// One pattern of a rule's body.
struct Side {
  Pattern pattern{};
  bool skips_shortcuts = false;
  Pooled<Row> rows;
  Index count = 0, joined = 0, indexed = 0;  // Of `rows`.
  Index scanned = 0;                         // Of the known triples,
  size_t stretch = 0;                        // and the stretch that it got to.
  std::vector<Run> runs;                     // Each is over twice as large as the next.
};

struct ActiveRule {
  explicit ActiveRule(const Rule& rule)
      : head(rule.head), transitive(is_transitive(rule)), has_two(rule.body.size() == 2) {
    for (size_t i = 0; i < rule.body.size(); ++i) sides[i].pattern = rule.body[i];
    sides[1].skips_shortcuts = follows_paths(rule, 1);
    sides[0].skips_shortcuts = !sides[1].skips_shortcuts && follows_paths(rule, 0);
    // The first is looked for first, and while nothing matches it the second costs nothing.
    const auto constants = [](const Side& side) {
      return std::count_if(side.pattern.begin(), side.pattern.end(), [](auto t) { return t >= 0; });
    };
    if (has_two && constants(sides[1]) > constants(sides[0])) std::swap(sides[0], sides[1]);
  }

  Pattern head;
  bool transitive, has_two;
  Side sides[2];
};

// Whether the `count` links of a predicate form far more paths of two than there are links.
bool is_dense(const Pooled<Triple>& given, Term predicate, Index count) {
  constexpr Index kPathsALink = 32;
  if (count <= kPathsALink) return false;
  const Pooled<Row> degrees(cpu::backend(), count);  // Terms may share one.
  degrees.fill_words(0);
  const auto degree = [&](Term term) -> Row& {
    return degrees[Triple{term, 0, 0}.hash() * count >> 32];
  };
  Index paths = 0;
  for (const Triple& link : given) {
    if (link.p == predicate) ++degree(link.s);
  }
  for (const Triple& link : given) {
    if (link.p == predicate) paths += degree(link.o);
  }
  return paths > kPathsALink * count;
}

// Given links of a transitive predicate that follow from the rest. Taking those for steps would
// make input that is closed already cost cubic time.
//
// Terms are ranked by their number of links, and (x, z) follows from (x, y) and (y, z) only if y
// is below x. So no two links vouch for each other, even in a cycle.
Pooled<Triple> find_shortcuts(const Pooled<Triple>& given, Term predicate) {
  check_interrupt();
  const auto is_link = [&](const Triple& triple) { return triple.p == predicate; };
  const Index count = std::count_if(given.begin(), given.end(), is_link);
  if (!is_dense(given, predicate, count)) return {};
  const auto by_subject = [](const Triple& a, const Triple& b) { return a.s < b.s; };
  const auto by_ends = [](const Triple& a, const Triple& b) {
    return std::tie(a.s, a.o) < std::tie(b.s, b.o);
  };
  const Pooled<Triple> links(cpu::backend(), count);
  std::copy_if(given.begin(), given.end(), links.begin(), is_link);
  std::sort(links.begin(), links.end(), by_ends);
  Triple* const end = std::unique(links.begin(), links.end());

  std::vector<std::tuple<Index, Triple*, Triple*>> below;  // y's degree, its links, and (x, y).
  for (Triple *first = links.begin(), *last; first != end; first = last) {
    check_interrupt();
    last = std::upper_bound(first, end, *first, by_subject);
    below.clear();
    for (Triple* link = first; link != last; ++link) {
      const auto [from, to] =
          std::equal_range(links.begin(), end, Triple{link->o, 0, 0}, by_subject);
      if (std::pair(to - from, from) >= std::pair(last - first, first)) continue;
      below.emplace_back(to - from, from, link);
    }
    std::sort(below.begin(), below.end(), std::greater<>());
    for (const auto& [degree, onward, step] : below) {
      if (!is_link(*step)) continue;
      for (Index i = 0; i < degree; ++i) {
        Triple* const link =
            std::lower_bound(first, last, Triple{first->s, 0, onward[i].o}, by_ends);
        if (link != last && link != step && link->o == onward[i].o) link->p = kNoTerm;
      }
    }
  }
  const auto shortcuts =
      links.slice(0, std::remove_if(links.begin(), end, is_link) - links.begin());
  for (Triple& link : shortcuts) link.p = predicate;
  return shortcuts;
}

class Reasoner {
 public:
  Reasoner(Backend& backend, const std::vector<Rule>& rules, Index max_triples)
      : backend_(backend),
        joiner_(backend.make_joiner()),
        rules_(rules.begin(), rules.end()),
        max_triples_(max_triples) {}

  // Returns the new triples, on the device.
  Pooled<Triple> run(const Pooled<Triple>& given) {
    check_size(given.size());
    reserve(given.size());
    for (const ActiveRule& rule : rules_) {
      if (rule.transitive) load(find_shortcuts(given, rule.head[1]), &rule);
    }
    load(given, nullptr);
    const Index known = size_;
    repeats_ = given.size() - known;

    // Closures come last: a rule that copies a shortcut makes it look like a step of a path.
    do {
      while (apply_all(/*transitive=*/false)) continue;
    } while (apply_all(/*transitive=*/true));

    // The table has done its work, and is at least as large as the triples.
    const Pooled<Triple> sorted = slots_.reused<Triple>(size_ - known);
    if (size_ > known) {
      joiner_->sort(&triples_[known], sorted.size(), digits_to_sort(given), sorted.data());
    }
    return sorted;
  }

 private:
  // The known triples up to `end` that one rule made or could have, or else that were given.
  struct Stretch {
    Index end;
    const ActiveRule* rule;
  };

  void load(const Pooled<Triple>& host, const ActiveRule* maker) {
    for (Index first = 0; first < host.size(); first += joiner_->batch()) {
      const auto some = host.slice(first, std::min(joiner_->batch(), host.size() - first));
      insert(some.on(backend_).data(), some.size(), maker);
    }
  }

  // Each returns whether it added a triple.
  bool apply_all(bool transitive) {
    const Index before = size_;
    for (ActiveRule& rule : rules_) {
      while (rule.transitive == transitive && apply(rule)) continue;
    }
    return size_ > before;
  }

  bool apply(ActiveRule& rule) {
    const Index before = size_;
    auto& [first, second] = rule.sides;
    find_matches(first);
    if (first.count == 0) return false;
    if (rule.has_two) {
      find_matches(second);
    } else if (second.count == 0) {
      // With no variables to share, any one triple serves as the partner of every match.
      second.rows = {backend_, 1};
      second.rows.fill_words(0);
      second.count = second.joined = 1;
    }
    // The side that goes first is the one that the other looks things up in.
    const int smaller = second.count < first.count;
    join(rule, rule.sides[smaller], rule.sides[1 - smaller]);
    join(rule, rule.sides[1 - smaller], rule.sides[smaller]);
    return size_ > before;
  }

  void find_matches(Side& side) {
    const Shape shape = shape_of(side.pattern, side.pattern);
    while (side.scanned < size_) {
      while (stretches_[side.stretch].end <= side.scanned) ++side.stretch;
      const auto [end, maker] = stretches_[side.stretch];
      if (maker && (!may_overlap(maker->head, side.pattern) ||
                    (maker->transitive && side.skips_shortcuts))) {
        side.scanned = end;
        continue;
      }
      check_interrupt();
      const Index last = std::min(end, side.scanned + joiner_->batch());
      rows_.reserve(backend_, last - side.scanned);
      const Index found = joiner_->select(triples_.data(), side.scanned, last, shape, rows_.data());
      if (side.count + found > side.rows.size()) {
        side.rows.reserve(backend_, 4 * (side.count + found), side.count);
      }
      rows_.slice(0, found).copy_to(side.rows.slice(side.count, found));
      side.count += found;
      side.scanned = last;
    }
  }

  // Small runs are absorbed into the new one, so that a match is indexed only a few times.
  void index(Side& side, Picks key) {
    Index count = side.joined - side.indexed;
    if (count == 0) return;
    for (; !side.runs.empty() && side.runs.back().entries.size() <= 2 * count;
         side.runs.pop_back()) {
      count += side.runs.back().entries.size();
    }
    Index buckets = 1;
    while (buckets < count + count / 2) buckets *= 2;
    const Run run{{backend_, buckets + 2}, {backend_, count}};
    run.starts.fill_words(0);
    joiner_->group({triples_.data(), &side.rows[side.joined - count], count}, run.groups(key));
    side.runs.push_back(run);
    side.indexed = side.joined;
  }

  void join(const ActiveRule& rule, Side& side, Side& other) {
    const Index start = std::exchange(side.joined, side.count), batch = joiner_->batch();
    if (start == side.count || other.joined == 0) return;
    const Picks other_key = key_of(other.pattern, side.pattern);
    index(other, other_key);
    Join work{};
    work.key = key_of(side.pattern, other.pattern);
    work.head = shape_of(rule.head, side.pattern);
    work.head_rest = shape_of(rule.head, other.pattern).picks;
    for (Index first = start; first < side.count; first += batch) {
      const Index probes = std::min(batch, side.count - first);
      rows_.reserve(backend_, probes);
      offsets_.reserve(backend_, probes + 1);
      work.firsts = rows_.data();
      work.offsets = offsets_.data();
      for (const Run& run : other.runs) {
        work.probes = {triples_.data(), &side.rows[first], probes};
        work.groups = run.groups(other_key);
        const Index pairs = joiner_->count_pairs(work);
        for (Index pair = 0; pair < pairs; pair += batch) {
          const Index count = std::min(batch, pairs - pair);
          candidates_.reserve(backend_, count);
          work.probes.triples = triples_.data();  // An insertion may have moved them.
          joiner_->conclude(work, pair, count, candidates_.data());
          insert(candidates_.data(), count, &rule);
        }
      }
    }
  }

  TripleSet set() const { return {triples_.data(), size_, slots_.data(), slots_.size()}; }

  // The table is from a quarter to two thirds full.
  void reserve(Index size) {
    if (3 * size <= 2 * slots_.size()) return;
    const Index count = std::min(4 * size, 2 * kMostTriples);
    triples_.reserve(backend_, 2 * count / 3, size_);
    const Pooled<Slot> old = std::exchange(slots_, {backend_, count});
    slots_.fill_words(~0u);
    if (size_ > 0) joiner_->rehash(old.data(), old.size(), set());
  }

  void insert(const Triple* candidates, Index count, const ActiveRule* maker) {
    check_interrupt();
    reserve(size_ + count);
    const Index added = joiner_->insert(set(), candidates, count);
    if (added == 0) return;
    size_ += added;
    check_size(size_ + repeats_);
    if (stretches_.empty() || stretches_.back().rule != maker) stretches_.push_back({0, maker});
    stretches_.back().end = size_;
  }

  void check_size(Index size) const {
    if (size <= std::min(max_triples_, kMostTriples)) return;
    throw std::invalid_argument(
        max_triples_ < kMostTriples
            ? "the result has more than max_triples=" + std::to_string(max_triples_) +
                  " triples. Raise max_triples, or pass fewer triples or rules."
            : "the result has more than 2^30 triples, which is the limit whatever max_triples is. "
              "Pass fewer triples or rules.");
  }

  // Leaves out high bits that no term has, and a position at which all new triples are alike.
  std::vector<Digit> digits_to_sort(const Pooled<Triple>& given) const {
    Term used = 0;
    for (const Triple& triple : given) used |= triple.s | triple.p | triple.o;
    for (const ActiveRule& rule : rules_) {
      for (const std::int32_t term : rule.head) used |= std::max(term, 0);
    }
    int top = 0;
    while (used >> top >= Digit::kValues) ++top;
    std::vector<Digit> digits;
    for (int position = 2; position >= 0; --position) {
      const std::int32_t last = stretches_.back().rule ? stretches_.back().rule->head[position] : 0;
      const bool varies = std::any_of(stretches_.begin(), stretches_.end(), [&](const Stretch& it) {
        return it.rule && (last < 0 || it.rule->head[position] != last);
      });
      if (!varies && position > 0) continue;
      for (int shift = 0; shift < top; shift += Digit::kBits) digits.push_back({position, shift});
      digits.push_back({position, top});
    }
    return digits;
  }

  Backend& backend_;
  const std::unique_ptr<Joiner> joiner_;
  std::vector<ActiveRule> rules_;
  const Index max_triples_;

  Pooled<Triple> triples_;
  Pooled<Slot> slots_;
  Index size_ = 0, repeats_ = 0;
  std::vector<Stretch> stretches_;

  Pooled<Row> rows_;  // What a step selects, or the first entries of a join.
  Pooled<Index> offsets_;
  Pooled<Triple> candidates_;
};

}  // namespace

Array infer(Backend& backend, const Array& given, const std::vector<Rule>& rules,
            Index max_triples) {
  const NvtxRange range("cukernels.infer");
  if (given.size() == 0) return copy(given, cpu::backend(), given.dtype);
  const Pooled<Triple> triples(reinterpret_cast<const Triple*>(given.data), given.shape[0]);
  const Pooled<Triple> added = Reasoner(backend, rules, max_triples).run(triples);
  const Pooled<Triple> all(cpu::backend(), triples.size() + added.size());
  triples.copy_to(all);
  added.copy_to(all.slice(triples.size(), added.size()));
  return reshape(all.as_array(), {all.size(), 3});
}

}  // namespace ck

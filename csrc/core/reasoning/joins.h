// The steps of reasoning that csrc/cpu/ and cuda/ both implement. Pointers are to the device's
// memory, and no step is empty. None promises an order, except for `sort`.
#pragma once

#include <memory>
#include <vector>

#include "core/array/pooled.h"

namespace ck {

using Term = std::uint32_t;  // Below 2^31.
using Row = std::uint32_t;

constexpr Term kNoTerm = ~Term{0};
constexpr int kNowhere = -1;

struct Triple {
  Term s, p, o;

  // kNowhere gives 0.
  CK_HOST_DEVICE Term operator[](int position) const {
#ifdef __CUDA_ARCH__
    return position == 0 ? s : position == 1 ? p : position == 2 ? o : 0;  // Stays in registers.
#else
    const Term terms[] = {0, s, p, o};
    return terms[position - kNowhere];
#endif
  }
  CK_HOST_DEVICE bool operator==(const Triple& other) const {
    return ((s ^ other.s) | (p ^ other.p) | (o ^ other.o)) == 0;
  }
  CK_HOST_DEVICE std::uint32_t hash() const {
    std::uint64_t mixed = (std::uint64_t{s} << 32 | o) * 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 32) + p;
    return static_cast<std::uint32_t>(mixed * 0xd6e8feb86659fd93u >> 32);
  }
};

// Makes a triple from positions of another.
struct Picks {
  int s, p, o;

  CK_HOST_DEVICE Triple operator()(const Triple& from) const { return {from[s], from[p], from[o]}; }
};

// The triple that a pattern becomes: each term is a constant, or else is picked.
struct Shape {
  Triple constants;  // 0 where there is none.
  Picks picks;

  CK_HOST_DEVICE Triple operator()(const Triple& from) const {
    const Triple picked = picks(from);
    return {constants.s | picked.s, constants.p | picked.p, constants.o | picked.o};
  }
  // If each variable is picked from where it first occurs, only a match is left as it is.
  CK_HOST_DEVICE bool matches(const Triple& triple) const { return (*this)(triple) == triple; }
};

// Some rows of the known triples, which match a pattern.
struct Matches {
  const Triple* triples;
  const Row* rows;
  Index count;

  CK_HOST_DEVICE const Triple& operator[](Index at) const { return triples[rows[at]]; }
};

// Triples grouped by the hash of their key. A bucket's are from starts[bucket] up to the next.
struct Groups {
  Picks key;
  Index buckets;  // A power of two.
  Row* starts;
  Triple* entries;

  // Keys of one term that are close together, as ids tend to be, never share a bucket.
  CK_HOST_DEVICE Index bucket(const Triple& key) const {
    const auto low = static_cast<Term>(buckets - 1);
    return (key.s + Triple{key.s & ~low, key.p, key.o}.hash()) & low;
  }
};

// Pairs each probe with every entry of its key's bucket.
struct Join {
  Matches probes;
  Picks key;
  Groups groups;
  Shape head;       // From the probe.
  Picks head_rest;  // From the entry.
  Row* firsts;      // For each probe, its bucket's first entry,
  Index* offsets;   // and the number of pairs before its own. The total follows.

  // The subject is kNoTerm if the two only share a bucket.
  CK_HOST_DEVICE Triple conclude(const Triple& probe, const Triple& entry) const {
    Triple result = Shape{head(probe), head_rest}(entry);
    if (!(key(probe) == groups.key(entry))) result.s = kNoTerm;
    return result;
  }
};

// A hash above a row. Keeping the hash spares most comparisons, and all hashing when a set grows.
using Slot = unsigned long long;

constexpr Slot kFreeSlot = ~Slot{0};

// Distinct triples in the order they came, and a hash table over them, with linear probing.
struct TripleSet {
  Triple* triples;
  Index size;
  Slot* slots;
  Index slot_count;

  CK_HOST_DEVICE Index home(Slot slot) const {
    return static_cast<Index>((slot >> 32) * slot_count >> 32);
  }
  CK_HOST_DEVICE Index after(Index at) const { return at + 1 == slot_count ? 0 : at + 1; }
};

// Eight bits of a triple.
struct Digit {
  static constexpr int kBits = 8, kValues = 1 << kBits;
  int position, shift;

  CK_HOST_DEVICE unsigned of(const Triple& triple) const {
    return triple[position] >> shift & (kValues - 1);
  }
};

class Joiner {
 public:
  virtual ~Joiner() = default;

  // The most probes, pairs or candidates to pass at once.
  virtual Index batch() const = 0;

  // Lists the rows in [first, last) that match, and returns their number.
  virtual Index select(const Triple* triples, Index first, Index last, const Shape& pattern,
                       Row* out) = 0;
  // `groups.starts` has buckets + 2 zeros.
  virtual void group(const Matches& matches, const Groups& groups) = 0;
  // Fills `firsts` and `offsets`, and returns the number of pairs.
  virtual Index count_pairs(const Join& join) = 0;
  virtual void conclude(const Join& join, Index first_pair, Index count, Triple* out) = 0;
  // Adds the candidates that are new and have a subject, and returns their number. All would fit.
  virtual Index insert(const TripleSet& set, const Triple* candidates, Index count) = 0;
  // The set's slots are all free.
  virtual void rehash(const Slot* old, Index old_count, const TripleSet& set) = 0;
  // Sorts into `out`, and spoils `triples`. The least significant digit is first.
  virtual void sort(Triple* triples, Index count, const std::vector<Digit>& digits,
                    Triple* out) = 0;
};

}  // namespace ck

// A radix sort. The highest digit goes first, so that the other passes work on parts that usually
// fit in a core's cache.
#include "cpu/reasoning/triple_sort.h"

#include <array>
#include <utility>

#include "cpu/runtime/pieces.h"

namespace ck::cpu {
namespace {

using Counts = std::array<Row, Digit::kValues>;

// Calls use(triple, its digit). The position is a constant in the loop.
template <class Use>
void each_digit(const Triple* triples, Index count, Digit digit, const Use& use) {
  const auto loop = [&](auto position) {
    for (Index i = 0; i < count; ++i) use(triples[i], Digit{position, digit.shift}.of(triples[i]));
  };
  if (digit.position == 0) return loop(std::integral_constant<int, 0>{});
  if (digit.position == 1) return loop(std::integral_constant<int, 1>{});
  loop(std::integral_constant<int, 2>{});
}

Counts count_digits(const Triple* triples, Index count, Digit digit) {
  Counts counts{};
  each_digit(triples, count, digit, [&](const Triple&, unsigned value) { ++counts[value]; });
  return counts;
}

void scatter(const Triple* triples, Index count, Digit digit, Counts places, Triple* out) {
  each_digit(triples, count, digit,
             [&](const Triple& triple, unsigned value) { out[places[value]++] = triple; });
}

// Sorts in place, by all but the highest digit.
void sort_part(Triple* part, Index count, const std::vector<Digit>& digits, Triple* spare) {
  Triple* from = part;
  for (size_t pass = 0; pass + 1 < digits.size() && count > 1; ++pass) {
    check_interrupt();
    Counts places = count_digits(from, count, digits[pass]);
    if (places[digits[pass].of(*from)] == count) continue;
    Row total = 0;
    for (Row& place : places) total += std::exchange(place, total);
    scatter(from, count, digits[pass], places, spare);
    std::swap(from, spare);
  }
  if (from != part) std::copy_n(from, count, part);
}

}  // namespace

void sort_triples(Triple* triples, Index count, const std::vector<Digit>& digits, Triple* out) {
  constexpr Index kPiece = 1 << 18;
  std::vector<Counts> places(pieces(count, kPiece));
  in_pieces(count, kPiece, [&](Index first, Index last) {
    places[first / kPiece] = count_digits(triples + first, last - first, digits.back());
  });
  Row total = 0;
  for (int value = 0; value < Digit::kValues; ++value) {
    for (Counts& piece : places) total += std::exchange(piece[value], total);
  }
  in_pieces(count, kPiece, [&](Index first, Index last) {
    scatter(triples + first, last - first, digits.back(), places[first / kPiece], out);
  });
  in_pieces(Digit::kValues, count > kPiece ? 1 : Digit::kValues, [&](Index first, Index last) {
    for (Index value = first; value < last; ++value) {
      const Index start = places[0][value];
      const Index end = value + 1 < Digit::kValues ? places[0][value + 1] : count;
      sort_part(out + start, end - start, digits, triples + start);
    }
  });
}

}  // namespace ck::cpu

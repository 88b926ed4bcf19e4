// BlockHistogram.
#pragma once

#include "teams.h"

namespace cub {

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int X, int Items, int Bins, BlockHistogramAlgorithm Algorithm = BLOCK_HISTO_SORT,
          int Y = 1, int Z = 1, int LegacyArch = 0>
class BlockHistogram : public detail::Collective<detail::Block<X, Y, Z>> {
 public:
  using BlockHistogram::Collective::Collective;

  template <class Counter>
  void InitHistogram(Counter* counts) {
    for (int bin = this->team_.rank; bin < Bins; bin += X * Y * Z) counts[bin] = 0;
  }

  template <class Counter>
  void Histogram(T (&items)[Items], Counter* counts) {
    InitHistogram(counts);
    this->team_.sync();
    Composite(items, counts);
  }

  // NVIDIA's sort has barriers, after which each thread adds to the bins that it would clear.
  template <class Counter>
  void Composite(T (&items)[Items], Counter* counts) {
    if (Algorithm == BLOCK_HISTO_SORT) this->team_.sync();
    for (const T& item : items) __atomic_fetch_add(&counts[size_t(item)], 1, __ATOMIC_RELAXED);
    if (Algorithm == BLOCK_HISTO_SORT) this->team_.sync();
  }
};

}  // namespace cub

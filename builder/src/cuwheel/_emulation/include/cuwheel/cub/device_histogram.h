// DeviceHistogram.
#pragma once

#include "device.h"

namespace cub {
namespace detail {

// Each of these gives a sample's bin, which may be out of range. The arithmetic is the GPU's.
template <class Level>
struct EvenBins {
  int bins;
  Level lower, upper;

  template <class Sample>
  int operator()(Sample sample) const {
    using T = std::common_type_t<Level, Sample>;
    const T value = T(sample), low = T(lower), high = T(upper);
    if (!(value >= low && value < high)) return -1;
    if constexpr (std::is_integral_v<T>) {
      const uint64_t range = uint64_t(high) - uint64_t(low);
      return int(__uint128_t(uint64_t(value) - uint64_t(low)) * unsigned(bins) / range);
    } else {
      return int(T(T(value - low) * T(T(bins) / T(high - low))));
    }
  }
};

template <class Level>
struct RangeBins {
  int bins;
  const Level* levels;

  template <class Sample>
  int operator()(Sample sample) const {
    int low = 0, high = bins + 1;
    while (low < high) {
      const int middle = (low + high) / 2;
      Level(sample) < levels[middle] ? high = middle : low = middle + 1;
    }
    return low - 1;
  }
};

struct Region {
  int64_t pixels, rows = 1;
  size_t row_bytes = 0;
};

// `bins_of(channel)` is called at once, since the caller's arrays may not last.
template <int Channels, int Active, class In, class Histograms, class BinsOf>
cudaError_t histogram(CUWHEEL_STORAGE, In in, const Histograms& histograms, BinsOf bins_of,
                      Region region, cudaStream_t stream) {
  for (int channel = 0; channel < Active; ++channel) {
    const auto bin_of = bins_of(channel);
    const auto counts = histograms[channel];
    const cudaError_t error = detail::run(storage, bytes, stream, [=] {
      for (int bin = 0; bin < bin_of.bins; ++bin) counts[bin] = 0;
      for (int64_t row = 0; row < region.rows; ++row) {
        const int64_t start = row * int64_t(region.row_bytes / sizeof(Value<In>)) + channel;
        for (int64_t pixel = 0; pixel < region.pixels; ++pixel) {
          const int bin = bin_of(detail::read(in, start + pixel * Channels));
          if (bin >= 0 && bin < bin_of.bins) counts[bin] += 1;
        }
      }
    });
    if (error) return error;
  }
  return cudaSuccess;
}

}  // namespace detail

struct DeviceHistogram {
#define CUWHEEL_HISTOGRAMS(region, ...)                                                            \
  template <int Channels, int Active, class In, class Histograms, class Counts, class Levels>      \
  static cudaError_t MultiHistogramEven(CUWHEEL_STORAGE, In in, Histograms histograms,             \
                                        Counts level_counts, Levels lower, Levels upper,           \
                                        __VA_ARGS__, CUWHEEL_STREAM) {                             \
    using Bins = detail::EvenBins<std::decay_t<decltype(lower[0])>>;                               \
    const auto bins = [&](int i) { return Bins{level_counts[i] - 1, lower[i], upper[i]}; };        \
    return detail::histogram<Channels, Active>(storage, bytes, in, histograms, bins, region,       \
                                               stream);                                            \
  }                                                                                                \
  template <int Channels, int Active, class In, class Histograms, class Counts, class Levels>      \
  static cudaError_t MultiHistogramRange(CUWHEEL_STORAGE, In in, Histograms histograms,            \
                                         Counts level_counts, Levels levels, __VA_ARGS__,          \
                                         CUWHEEL_STREAM) {                                         \
    using Bins = detail::RangeBins<std::decay_t<decltype(*levels[0])>>;                            \
    const auto bins = [&](int i) { return Bins{level_counts[i] - 1, levels[i]}; };                 \
    return detail::histogram<Channels, Active>(storage, bytes, in, histograms, bins, region,       \
                                               stream);                                            \
  }                                                                                                \
  template <class In, class Counter, class Level>                                                  \
  static cudaError_t HistogramEven(CUWHEEL_STORAGE, In in, Counter* counts, int level_count,       \
                                   Level lower, Level upper, __VA_ARGS__, CUWHEEL_STREAM) {        \
    const auto bins = [&](int) { return detail::EvenBins<Level>{level_count - 1, lower, upper}; }; \
    return detail::histogram<1, 1>(storage, bytes, in, &counts, bins, region, stream);             \
  }                                                                                                \
  template <class In, class Counter, class Level>                                                  \
  static cudaError_t HistogramRange(CUWHEEL_STORAGE, In in, Counter* counts, int level_count,      \
                                    const Level* levels, __VA_ARGS__, CUWHEEL_STREAM) {            \
    const auto bins = [&](int) { return detail::RangeBins<Level>{level_count - 1, levels}; };      \
    return detail::histogram<1, 1>(storage, bytes, in, &counts, bins, region, stream);             \
  }
  CUWHEEL_HISTOGRAMS({pixels}, int64_t pixels)
  CUWHEEL_HISTOGRAMS((detail::Region{pixels, rows, row_bytes}), int64_t pixels, int64_t rows,
                     size_t row_bytes)
#undef CUWHEEL_HISTOGRAMS
};

}  // namespace cub

// DeviceSelect and DevicePartition.
#pragma once

#include "device.h"
#include "iterators.h"

namespace cub {
namespace detail {

// An item is chosen by its element of `tests`. A partition puts the others at the end, in reverse.
template <bool Partition, class In, class Tests, class Out, class Count, class Choose>
cudaError_t select(CUWHEEL_STORAGE, In in, Tests tests, Out out, Count chosen_count, int64_t count,
                   Choose choose, cudaStream_t stream) {
  return detail::run(storage, bytes, stream, [=]() mutable {
    int64_t chosen = 0;
    for (int64_t i = 0; i < count; ++i) {
      if (auto test = detail::read(tests, i); choose(test)) {
        out[chosen++] = detail::read(in, i);
      } else if (Partition) {
        out[count - 1 - (i - chosen)] = detail::read(in, i);
      }
    }
    *chosen_count = chosen;
  });
}

template <bool Partition>
struct Selections {
  template <class In, class Flags, class Out, class Count>
  static cudaError_t Flagged(CUWHEEL_STORAGE, In in, Flags flags, Out out, Count chosen,
                             int64_t count, CUWHEEL_STREAM) {
    return detail::select<Partition>(storage, bytes, in, flags, out, chosen, count, CastOp<bool>(),
                                     stream);
  }
  template <class In, class Out, class Count, class Choose>
  static cudaError_t If(CUWHEEL_STORAGE, In in, Out out, Count chosen, int64_t count, Choose choose,
                        CUWHEEL_STREAM) {
    return detail::select<Partition>(storage, bytes, in, in, out, chosen, count, choose, stream);
  }
};

}  // namespace detail

struct DeviceSelect : detail::Selections<false> {
  using Selections::Flagged;
  using Selections::If;

  template <class In, class Flags, class Out, class Count, class Choose>
  static cudaError_t FlaggedIf(CUWHEEL_STORAGE, In in, Flags flags, Out out, Count chosen,
                               int64_t count, Choose choose, CUWHEEL_STREAM) {
    return detail::select<false>(storage, bytes, in, flags, out, chosen, count, choose, stream);
  }

  template <class Data, class Flags, class Count>
  static cudaError_t Flagged(CUWHEEL_STORAGE, Data data, Flags flags, Count chosen, int64_t count,
                             CUWHEEL_STREAM) {
    return Flagged(storage, bytes, data, flags, data, chosen, count, stream);
  }
  template <class Data, class Count, class Choose>
  static cudaError_t If(CUWHEEL_STORAGE, Data data, Count chosen, int64_t count, Choose choose,
                        CUWHEEL_STREAM) {
    return If(storage, bytes, data, data, chosen, count, choose, stream);
  }
  template <class Data, class Flags, class Count, class Choose>
  static cudaError_t FlaggedIf(CUWHEEL_STORAGE, Data data, Flags flags, Count chosen, int64_t count,
                               Choose choose, CUWHEEL_STREAM) {
    return FlaggedIf(storage, bytes, data, flags, data, chosen, count, choose, stream);
  }

  template <class Keys, class In, class KeysOut, class Out, class Count, class Equal,
            class = std::enable_if_t<!std::is_convertible_v<Equal, cudaStream_t> &&
                                     !std::is_integral_v<Equal>>>
  static cudaError_t UniqueByKey(CUWHEEL_STORAGE, Keys keys, In in, KeysOut keys_out, Out out,
                                 Count run_count, int64_t count, Equal equal, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      int64_t runs = 0;
      detail::each_run(keys, count, equal, [&](int64_t begin, int64_t) {
        keys_out[runs] = detail::read(keys, begin);
        out[runs++] = detail::read(in, begin);
      });
      *run_count = runs;
    });
  }
  template <class Keys, class In, class KeysOut, class Out, class Count>
  static cudaError_t UniqueByKey(CUWHEEL_STORAGE, Keys keys, In in, KeysOut keys_out, Out out,
                                 Count run_count, int64_t count, CUWHEEL_STREAM) {
    return UniqueByKey(storage, bytes, keys, in, keys_out, out, run_count, count, Equality(),
                       stream);
  }
  template <class In, class Out, class Count>
  static cudaError_t Unique(CUWHEEL_STORAGE, In in, Out out, Count run_count, int64_t count,
                            CUWHEEL_STREAM) {
    return UniqueByKey(storage, bytes, in, in, out, DiscardOutputIterator<>(), run_count, count,
                       stream);
  }
};

struct DevicePartition : detail::Selections<true> {
  using Selections::If;

  template <class In, class First, class Second, class Rest, class Counts, class IsFirst,
            class IsSecond>
  static cudaError_t If(CUWHEEL_STORAGE, In in, First first, Second second, Rest rest,
                        Counts counts, int64_t count, IsFirst is_first, IsSecond is_second,
                        CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      int64_t firsts = 0, seconds = 0;
      for (int64_t i = 0; i < count; ++i) {
        if (auto item = detail::read(in, i); is_first(item)) {
          first[firsts++] = item;
        } else if (is_second(item)) {
          second[seconds++] = item;
        } else {
          rest[i - firsts - seconds] = item;
        }
      }
      counts[0] = firsts, counts[1] = seconds;
    });
  }
};

}  // namespace cub

// DeviceScan and DeviceAdjacentDifference.
#pragma once

#include "device.h"

namespace cub {
namespace detail {

// Scans a range that is not empty, after `before` unless that is null. Gives the range's own total.
template <bool Inclusive, class Total, class In, class Out, class Operator>
Total scan(In in, Out out, int64_t begin, int64_t end, Operator& op, Total* before) {
  const auto after = [&](Total& total) { return before ? Total(op(*before, total)) : total; };
  if (end - begin > kChain) {
    const int64_t middle = begin + (end - begin) / 2;
    Total first = detail::scan<Inclusive>(in, out, begin, middle, op, before);
    Total between = after(first);
    Total second = detail::scan<Inclusive>(in, out, middle, end, op, &between);
    return op(first, second);
  }
  Total total = static_cast<Total>(detail::read(in, begin));
  out[begin] = Inclusive ? after(total) : *before;
  while (++begin < end) {
    Total item = static_cast<Total>(detail::read(in, begin));
    if (!Inclusive) out[begin] = after(total);
    total = op(total, item);
    if (Inclusive) out[begin] = after(total);
  }
  return total;
}

template <class In, class Out, class Operator>
void scan_range(In in, Out out, int64_t begin, int64_t end, Operator& op) {
  using Total = Accumulator<Operator, Value<In>, Value<In>>;
  if (begin < end) detail::scan<true, Total>(in, out, begin, end, op, nullptr);
}

template <bool Inclusive, class In, class Out, class Operator, class T>
void scan_range(In in, Out out, int64_t begin, int64_t end, Operator& op, T initial) {
  auto before = static_cast<Accumulator<Operator, T, Value<In>>>(initial);
  if (begin < end) detail::scan<Inclusive>(in, out, begin, end, op, &before);
}

template <class T>
T present(T value) {
  return value;
}

template <class T, class Iterator>
T present(FutureValue<T, Iterator> value) {
  return value;
}

}  // namespace detail

struct DeviceScan {
  template <class In, class Out, class Operator>
  static cudaError_t InclusiveScan(CUWHEEL_STORAGE, In in, Out out, Operator op, int64_t count,
                                   CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream,
                       [=]() mutable { detail::scan_range(in, out, 0, count, op); });
  }
  template <class In, class Out, class Operator, class T>
  static cudaError_t InclusiveScanInit(CUWHEEL_STORAGE, In in, Out out, Operator op, T initial,
                                       int64_t count, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      detail::scan_range<true>(in, out, 0, count, op, detail::present(initial));
    });
  }
  template <class In, class Out, class Operator, class T>
  static cudaError_t ExclusiveScan(CUWHEEL_STORAGE, In in, Out out, Operator op, T initial,
                                   int64_t count, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      detail::scan_range<false>(in, out, 0, count, op, detail::present(initial));
    });
  }
  template <class In, class Out>
  static cudaError_t InclusiveSum(CUWHEEL_STORAGE, In in, Out out, int64_t count, CUWHEEL_STREAM) {
    return InclusiveScan(storage, bytes, in, out, Sum(), count, stream);
  }
  template <class In, class Out>
  static cudaError_t ExclusiveSum(CUWHEEL_STORAGE, In in, Out out, int64_t count, CUWHEEL_STREAM) {
    return ExclusiveScan(storage, bytes, in, out, Sum(), detail::Value<In>{}, count, stream);
  }

  template <class Data, class Operator>
  static cudaError_t InclusiveScan(CUWHEEL_STORAGE, Data data, Operator op, int64_t count,
                                   CUWHEEL_STREAM) {
    return InclusiveScan(storage, bytes, data, data, op, count, stream);
  }
  template <class Data, class Operator, class T>
  static cudaError_t ExclusiveScan(CUWHEEL_STORAGE, Data data, Operator op, T initial,
                                   int64_t count, CUWHEEL_STREAM) {
    return ExclusiveScan(storage, bytes, data, data, op, initial, count, stream);
  }
  template <class Data>
  static cudaError_t InclusiveSum(CUWHEEL_STORAGE, Data data, int64_t count, CUWHEEL_STREAM) {
    return InclusiveSum(storage, bytes, data, data, count, stream);
  }
  template <class Data>
  static cudaError_t ExclusiveSum(CUWHEEL_STORAGE, Data data, int64_t count, CUWHEEL_STREAM) {
    return ExclusiveSum(storage, bytes, data, data, count, stream);
  }

  template <class Keys, class In, class Out, class Operator, class Equal = Equality>
  static cudaError_t InclusiveScanByKey(CUWHEEL_STORAGE, Keys keys, In in, Out out, Operator op,
                                        int64_t count, Equal equal = {}, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      detail::each_run(keys, count, equal, [&](int64_t begin, int64_t end) {
        detail::scan_range(in, out, begin, end, op);
      });
    });
  }
  template <class Keys, class In, class Out, class Operator, class T, class Equal = Equality>
  static cudaError_t ExclusiveScanByKey(CUWHEEL_STORAGE, Keys keys, In in, Out out, Operator op,
                                        T initial, int64_t count, Equal equal = {},
                                        CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      detail::each_run(keys, count, equal, [&](int64_t begin, int64_t end) {
        detail::scan_range<false>(in, out, begin, end, op, initial);
      });
    });
  }
  template <class Keys, class In, class Out, class Equal = Equality>
  static cudaError_t InclusiveSumByKey(CUWHEEL_STORAGE, Keys keys, In in, Out out, int64_t count,
                                       Equal equal = {}, CUWHEEL_STREAM) {
    return InclusiveScanByKey(storage, bytes, keys, in, out, Sum(), count, equal, stream);
  }
  template <class Keys, class In, class Out, class Equal = Equality>
  static cudaError_t ExclusiveSumByKey(CUWHEEL_STORAGE, Keys keys, In in, Out out, int64_t count,
                                       Equal equal = {}, CUWHEEL_STREAM) {
    return ExclusiveScanByKey(storage, bytes, keys, in, out, Sum(), detail::Value<In>{}, count,
                              equal, stream);
  }
};

struct DeviceAdjacentDifference {
  template <class In, class Out, class Subtract = Difference>
  static cudaError_t SubtractLeftCopy(CUWHEEL_STORAGE, In in, Out out, int64_t count,
                                      Subtract subtract = {}, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      for (int64_t i = count - 1; i > 0; --i) {
        out[i] = subtract(detail::read(in, i), detail::read(in, i - 1));
      }
      if (count > 0) out[0] = detail::read(in, 0);
    });
  }
  template <class In, class Out, class Subtract = Difference>
  static cudaError_t SubtractRightCopy(CUWHEEL_STORAGE, In in, Out out, int64_t count,
                                       Subtract subtract = {}, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      for (int64_t i = 0; i + 1 < count; ++i) {
        out[i] = subtract(detail::read(in, i), detail::read(in, i + 1));
      }
      if (count > 0) out[count - 1] = detail::read(in, count - 1);
    });
  }
  template <class Data, class Subtract = Difference>
  static cudaError_t SubtractLeft(CUWHEEL_STORAGE, Data data, int64_t count, Subtract subtract = {},
                                  CUWHEEL_STREAM) {
    return SubtractLeftCopy(storage, bytes, data, data, count, subtract, stream);
  }
  template <class Data, class Subtract = Difference>
  static cudaError_t SubtractRight(CUWHEEL_STORAGE, Data data, int64_t count,
                                   Subtract subtract = {}, CUWHEEL_STREAM) {
    return SubtractRightCopy(storage, bytes, data, data, count, subtract, stream);
  }
};

}  // namespace cub

// DeviceReduce, DeviceSegmentedReduce and DeviceRunLengthEncode.
#pragma once

#include "device.h"
#include "iterators.h"

namespace cub {
namespace detail {

// The range is not empty.
template <class Total, class In, class Operator>
Total fold(In in, int64_t begin, int64_t end, Operator& op) {
  if (end - begin > kChain) {
    const int64_t middle = begin + (end - begin) / 2;
    Total first = detail::fold<Total>(in, begin, middle, op);
    Total second = detail::fold<Total>(in, middle, end, op);
    return op(first, second);
  }
  Total total = static_cast<Total>(detail::read(in, begin));
  while (++begin < end) {
    Total item = static_cast<Total>(detail::read(in, begin));
    total = op(total, item);
  }
  return total;
}

template <class In, class Operator, class T>
auto reduce(In in, int64_t begin, int64_t end, Operator& op, T initial) {
  using Total = Accumulator<Operator, T, Value<In>>;
  if (begin >= end) return static_cast<Total>(initial);
  Total total = detail::fold<Total>(in, begin, end, op);
  return static_cast<Total>(op(initial, total));
}

// An empty range gives the index 1, as in NVIDIA's.
template <class Pair, class Operator, class In>
Pair best(In in, int64_t begin, int64_t end) {
  if (begin >= end) return Pair(1, extreme<Value<In>>(std::is_same_v<Operator, ArgMin>));
  Operator op;
  const ArgIndexInputIterator<In, typename Pair::Key, typename Pair::Value> pairs(in + begin);
  return detail::fold<Pair>(pairs, 0, end - begin, op);
}

template <class In, class Out>
using Best = ValueOr<Out, KeyValuePair<int, Value<In>>>;

}  // namespace detail

#define CUWHEEL_REDUCTIONS(X)                         \
  X(Sum, (detail::ValueOr<Out, detail::Value<In>>{})) \
  X(Min, detail::extreme<detail::Value<In>>(true))    \
  X(Max, detail::extreme<detail::Value<In>>(false))

struct DeviceReduce {
  template <class In, class Out, class Operator, class T>
  static cudaError_t Reduce(CUWHEEL_STORAGE, In in, Out out, int64_t count, Operator op, T initial,
                            CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream,
                       [=]() mutable { *out = detail::reduce(in, 0, count, op, initial); });
  }

  template <class In, class Out, class Operator, class Transform, class T>
  static cudaError_t TransformReduce(CUWHEEL_STORAGE, In in, Out out, int64_t count, Operator op,
                                     Transform transform, T initial, CUWHEEL_STREAM) {
    const auto convert = [=](detail::Value<In> item) mutable { return transform(item); };
    using Convert = std::remove_const_t<decltype(convert)>;
    using Converted = std::invoke_result_t<Convert&, detail::Value<In>>;
    const TransformInputIterator<Converted, Convert, In> converted(in, convert);
    return Reduce(storage, bytes, converted, out, count, op, initial, stream);
  }

#define CUWHEEL_REDUCTION(name, initial)                                                    \
  template <class In, class Out>                                                            \
  static cudaError_t name(CUWHEEL_STORAGE, In in, Out out, int64_t count, CUWHEEL_STREAM) { \
    return Reduce(storage, bytes, in, out, count, cub::name(), initial, stream);            \
  }
  CUWHEEL_REDUCTIONS(CUWHEEL_REDUCTION)
#undef CUWHEEL_REDUCTION

#define CUWHEEL_BEST(name)                                                                  \
  template <class In, class Out>                                                            \
  static cudaError_t name(CUWHEEL_STORAGE, In in, Out out, int64_t count, CUWHEEL_STREAM) { \
    return detail::run(storage, bytes, stream, [=]() mutable {                              \
      *out = detail::best<detail::Best<In, Out>, cub::name>(in, 0, count);                  \
    });                                                                                     \
  }                                                                                         \
  template <class In, class Out, class Index>                                               \
  static cudaError_t name(CUWHEEL_STORAGE, In in, Out out, Index index, int64_t count,      \
                          CUWHEEL_STREAM) {                                                 \
    return detail::run(storage, bytes, stream, [=]() mutable {                              \
      if (count <= 0) return;                                                               \
      using Pair = KeyValuePair<int64_t, detail::Value<In>>;                                \
      const Pair found = detail::best<Pair, cub::name>(in, 0, count);                       \
      *out = found.value, *index = found.key;                                               \
    });                                                                                     \
  }
  CUWHEEL_BEST(ArgMin)
  CUWHEEL_BEST(ArgMax)
#undef CUWHEEL_BEST

  template <class Keys, class Unique, class In, class Out, class Count, class Operator>
  static cudaError_t ReduceByKey(CUWHEEL_STORAGE, Keys keys, Unique unique, In in, Out out,
                                 Count run_count, Operator op, int64_t count, CUWHEEL_STREAM) {
    using Total = detail::Accumulator<Operator, detail::Value<In>, detail::Value<In>>;
    return detail::run(storage, bytes, stream, [=]() mutable {
      int64_t runs = 0;
      detail::each_run(keys, count, Equality(), [&](int64_t begin, int64_t end) {
        unique[runs] = detail::read(keys, end - 1);
        out[runs++] = detail::fold<Total>(in, begin, end, op);
      });
      *run_count = runs;
    });
  }
};

#define CUWHEEL_SEGMENTS In in, Out out, int64_t segments, Begins begins, Ends ends

struct DeviceSegmentedReduce {
  template <class In, class Out, class Begins, class Ends, class Operator, class T>
  static cudaError_t Reduce(CUWHEEL_STORAGE, CUWHEEL_SEGMENTS, Operator op, T initial,
                            CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      for (int64_t i = 0; i < segments; ++i) {
        out[i] = detail::reduce(in, detail::read(begins, i), detail::read(ends, i), op, initial);
      }
    });
  }

#define CUWHEEL_REDUCTION(name, initial)                                                          \
  template <class In, class Out, class Begins, class Ends>                                        \
  static cudaError_t name(CUWHEEL_STORAGE, CUWHEEL_SEGMENTS, CUWHEEL_STREAM) {                    \
    return Reduce(storage, bytes, in, out, segments, begins, ends, cub::name(), initial, stream); \
  }
  CUWHEEL_REDUCTIONS(CUWHEEL_REDUCTION)
#undef CUWHEEL_REDUCTION

#define CUWHEEL_BEST(name)                                                                   \
  template <class In, class Out, class Begins, class Ends>                                   \
  static cudaError_t name(CUWHEEL_STORAGE, CUWHEEL_SEGMENTS, CUWHEEL_STREAM) {               \
    return detail::run(storage, bytes, stream, [=]() mutable {                               \
      for (int64_t i = 0; i < segments; ++i) {                                               \
        out[i] = detail::best<detail::Best<In, Out>, cub::name>(in, detail::read(begins, i), \
                                                                detail::read(ends, i));      \
      }                                                                                      \
    });                                                                                      \
  }
  CUWHEEL_BEST(ArgMin)
  CUWHEEL_BEST(ArgMax)
#undef CUWHEEL_BEST
};

#undef CUWHEEL_SEGMENTS
#undef CUWHEEL_REDUCTIONS

struct DeviceRunLengthEncode {
  template <class In, class Unique, class Lengths, class Count>
  static cudaError_t Encode(CUWHEEL_STORAGE, In in, Unique unique, Lengths lengths, Count run_count,
                            int64_t count, CUWHEEL_STREAM) {
    const ConstantInputIterator<int64_t> ones(1);
    return DeviceReduce::ReduceByKey(storage, bytes, in, unique, ones, lengths, run_count, Sum(),
                                     count, stream);
  }

  template <class In, class Offsets, class Lengths, class Count>
  static cudaError_t NonTrivialRuns(CUWHEEL_STORAGE, In in, Offsets offsets, Lengths lengths,
                                    Count run_count, int64_t count, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=]() mutable {
      int64_t runs = 0;
      detail::each_run(in, count, Equality(), [&](int64_t begin, int64_t end) {
        if (end - begin == 1) return;
        offsets[runs] = begin;
        lengths[runs++] = end - begin;
      });
      *run_count = runs;
    });
  }
};

}  // namespace cub

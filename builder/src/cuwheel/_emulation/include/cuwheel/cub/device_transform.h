// DeviceFor, DeviceTransform and the batched copies.
#pragma once

#include "device.h"
#include "iterators.h"

namespace cub {
namespace detail {

template <class Work>
cudaError_t run(cudaStream_t stream, Work work) {
  size_t bytes = 1;
  return detail::run(&bytes, bytes, stream, work);
}

// Thrust has this function for its proxies, and the call finds it by their namespace.
template <class Operator, class Reference>
auto call_on(Operator& op, Reference&& item, int) -> decltype(void(raw_reference_cast(item))) {
  op(raw_reference_cast(item));
}

template <class Operator, class Reference>
void call_on(Operator& op, Reference&& item, ...) {
  op(static_cast<Reference&&>(item));
}

template <class T, class = void>
constexpr bool is_iterator = false;
template <class T>
constexpr bool is_iterator<T, std::void_t<decltype(*std::declval<T&>())>> = true;

}  // namespace detail

struct DeviceFor {
  template <class Count, class Operator>
  static cudaError_t Bulk(Count count, Operator op, cudaStream_t stream = nullptr) {
    return ForEachN(CountingInputIterator<Count>(0), count, op, stream);
  }
  template <class Data, class Operator>
  static cudaError_t ForEachN(Data data, int64_t count, Operator op,
                              cudaStream_t stream = nullptr) {
    return detail::run(stream, [=]() mutable {
      for (int64_t i = 0; i < count; ++i) detail::call_on(op, data[i], 0);
    });
  }
  template <class Data, class Operator>
  static cudaError_t ForEach(Data begin, Data end, Operator op, cudaStream_t stream = nullptr) {
    return ForEachN(begin, end - begin, op, stream);
  }
  template <class Data, class Operator>
  static cudaError_t ForEachCopyN(Data data, int64_t count, Operator op,
                                  cudaStream_t stream = nullptr) {
    return ForEachN(data, count, op, stream);
  }
  template <class Data, class Operator>
  static cudaError_t ForEachCopy(Data begin, Data end, Operator op, cudaStream_t stream = nullptr) {
    return ForEach(begin, end, op, stream);
  }

  template <class Count, class Operator>
  static cudaError_t Bulk(CUWHEEL_STORAGE, Count count, Operator op,
                          cudaStream_t stream = nullptr) {
    return storage ? Bulk(count, op, stream) : (bytes = 1, cudaSuccess);
  }
#define CUWHEEL_WITH_STORAGE(name)                                              \
  template <class Data, class Limit, class Operator>                            \
  static cudaError_t name(CUWHEEL_STORAGE, Data data, Limit limit, Operator op, \
                          cudaStream_t stream = nullptr) {                      \
    return storage ? name(data, limit, op, stream) : (bytes = 1, cudaSuccess);  \
  }
  CUWHEEL_WITH_STORAGE(ForEachN)
  CUWHEEL_WITH_STORAGE(ForEach)
  CUWHEEL_WITH_STORAGE(ForEachCopyN)
  CUWHEEL_WITH_STORAGE(ForEachCopy)
#undef CUWHEEL_WITH_STORAGE
};

struct DeviceTransform {
  // `in` is an iterator, or a tuple of them.
  template <class In, class Out, class Operator>
  static cudaError_t Transform(In in, Out out, int64_t count, Operator op,
                               cudaStream_t stream = nullptr) {
    return detail::run(stream, [=]() mutable {
      const auto over = [&](auto... inputs) {
        for (int64_t i = 0; i < count; ++i) out[i] = op(detail::read(inputs, i)...);
      };
      if constexpr (detail::is_iterator<In>) {
        over(in);
      } else {
        apply(over, in);
      }
    });
  }
  template <class In, class Out, class Operator>
  static cudaError_t Transform(CUWHEEL_STORAGE, In in, Out out, int64_t count, Operator op,
                               cudaStream_t stream = nullptr) {
    return storage ? Transform(in, out, count, op, stream) : (bytes = 1, cudaSuccess);
  }
};

struct DeviceCopy {
  template <class Sources, class Targets, class Sizes>
  static cudaError_t Batched(CUWHEEL_STORAGE, Sources sources, Targets targets, Sizes sizes,
                             int64_t count, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=] {
      for (int64_t range = 0; range < count; ++range) {
        auto in = detail::read(sources, range);
        auto out = detail::read(targets, range);
        const int64_t size = detail::read(sizes, range);
        for (int64_t i = 0; i < size; ++i) out[i] = detail::read(in, i);
      }
    });
  }
};

struct DeviceMemcpy {
  template <class Sources, class Targets, class Sizes>
  static cudaError_t Batched(CUWHEEL_STORAGE, Sources sources, Targets targets, Sizes sizes,
                             int64_t count, CUWHEEL_STREAM) {
    return detail::run(storage, bytes, stream, [=] {
      for (int64_t i = 0; i < count; ++i) {
        const size_t size = detail::read(sizes, i);
        if (size) memcpy(detail::read(targets, i), detail::read(sources, i), size);
      }
    });
  }
};

}  // namespace cub

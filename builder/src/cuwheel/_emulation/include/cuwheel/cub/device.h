// What the device-wide primitives share. Each is a loop on the host, in its stream's order.
#pragma once

#include "../functors.h"
#include "operators.h"

// The first and the last parameters of each. The very last is CUB 2's `debug_synchronous`.
#define CUWHEEL_STORAGE void *storage, size_t &bytes
#define CUWHEEL_STREAM cudaStream_t stream = nullptr, bool = false

namespace cub::detail {

// None uses its storage, but a caller that was told of none would pass null again.
template <class Work>
cudaError_t run(CUWHEEL_STORAGE, cudaStream_t stream, Work work) {
  if (!storage) return bytes = 256, cudaSuccess;
  if (!bytes) return cudaErrorInvalidValue;
  // A graph may run it again, so each run has its own copy of the operators.
  return cuwheel::submit(stream, [work] { cuwheel::LibraryCall(true), Work{work}(); });
}

// Thrust's iterators give proxies, which an operator may not accept.
template <class Iterator>
Value<Iterator> read(Iterator in, int64_t at) {
  return in[at];
}

template <class Operator, class Initial, class T>
using Accumulator = std::decay_t<std::invoke_result_t<Operator&, Initial&, T&>>;

// Ranges are halved down to this length. One long chain would round far worse than a GPU does.
constexpr int64_t kChain = 32;

// Calls `visit(begin, end)` for each run of equal keys.
template <class Keys, class Equal, class Visit>
void each_run(Keys keys, int64_t count, Equal equal, Visit visit) {
  for (int64_t begin = 0, end; begin < count; begin = end) {
    end = begin + 1;
    while (end < count && equal(detail::read(keys, end - 1), detail::read(keys, end))) ++end;
    visit(begin, end);
  }
}

}  // namespace cub::detail

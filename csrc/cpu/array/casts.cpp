#include "cpu/array/casts.h"

namespace ck::cpu {
namespace {

template <class To, class From>
void run(void* to, Index to_step, const void* from, Index from_step, Index count) {
  To* const out = static_cast<To*>(to);
  const From* const in = static_cast<const From*>(from);
  if (to_step == 1 && from_step == 1) {
    for (Index i = 0; i < count; ++i) out[i] = cast<To>(in[i]);
    return;
  }
  for (Index i = 0; i < count; ++i) out[i * to_step] = cast<To>(in[i * from_step]);
}

template <class To, class From>
CastRun run_for() {
  // An integer keeps its low bits, whichever sign they are then read with.
  if constexpr (std::is_integral_v<To> && !kIsFloat<From>) {
    return run<std::make_unsigned_t<To>, From>;
  } else {
    return run<To, From>;
  }
}

}  // namespace

CastRun cast_run(DType to, DType from) {
  CastRun found = nullptr;
  with_type(to, [&](auto to_item) {
    using To = decltype(to_item);
    with_type(from, [&](auto from_item) { found = run_for<To, decltype(from_item)>(); });
  });
  return found;
}

}  // namespace ck::cpu

// Atomics, which are real ones, since blocks run on several cores.
#pragma once

#include "spaces.h"
#include "synchronise.h"

namespace cuwheel CUWHEEL_PRIVATE {

// A GPU's are relaxed, and the checker must see that in order to miss a fence.
#ifdef CUWHEEL_CHECK
constexpr int kAtomicOrder = __ATOMIC_ACQUIRE;
#else
constexpr int kAtomicOrder = __ATOMIC_ACQ_REL;
#endif

// Keeps an operand out of deduction, so that it converts to the type in memory.
template <class T>
using Operand = std::enable_if_t<true, T>;

template <class T, class Change>
T update(T* address, Change change) {
  T seen, wanted;
  __atomic_load(address, &seen, __ATOMIC_ACQUIRE);
  do {
    wanted = change(seen);
    if (bits_of(wanted) == bits_of(seen)) break;
  } while (
      !__atomic_compare_exchange(address, &seen, &wanted, true, kAtomicOrder, __ATOMIC_ACQUIRE));
  return seen;
}

// An operation that can change nothing is how most CUDA code waits for a lock or a flag.
template <class T>
T polled(bool idle, const T* address, T seen, Site site) {
  if (idle) poll(address, site);
  return seen;
}

// A loop can wait on any other too.
template <class T>
T in_turn(T seen, Site site) {
  if (running) running->take_turns(site);
  return seen;
}

inline bool is_subnormal(float x) { return x != 0 && __builtin_fabsf(x) < __FLT_MIN__; }
inline float flushed(float x) { return is_subnormal(x) ? __builtin_copysignf(0, x) : x; }

template <class T>
T sum([[maybe_unused]] const T* address, T a, T b) {
  if constexpr (std::is_same_v<T, float>) {
    // The adder of global memory has no subnormals.
    const bool matters = is_subnormal(a) || is_subnormal(b) || is_subnormal(a + b);
    return matters && running && !is_shared(address) ? flushed(flushed(a) + flushed(b)) : a + b;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return a + b;
  } else if constexpr (sizeof(T) == 2) {
    return __hadd(a, b);  // A project can switch the operators off.
  } else {
    return __hadd2(a, b);
  }
}

template <class T>
T add(T* address, T value, Site site) {
  if constexpr (std::is_integral_v<T>) {
    return polled(!value, address, __atomic_fetch_add(address, value, kAtomicOrder), site);
  } else if constexpr (std::is_same_v<T, float2>) {
    return {add(&address->x, value.x, site), add(&address->y, value.y, site)};
  } else if constexpr (std::is_same_v<T, float4>) {
    return {add(&address->x, value.x, site), add(&address->y, value.y, site),
            add(&address->z, value.z, site), add(&address->w, value.w, site)};
  } else {
    return update(address, [=](T seen) { return sum(address, seen, value); });
  }
}

template <class T>
T exchange(T* address, T value, Site site) {
  T seen;
  __atomic_exchange(address, &value, &seen, kAtomicOrder);
  return polled(bits_of(seen) == bits_of(value), address, seen, site);
}

template <class T>
T compare_and_swap(T* address, T expected, T value, Site site) {
  const bool swapped =
      __atomic_compare_exchange_n(address, &expected, value, false, kAtomicOrder, __ATOMIC_ACQUIRE);
  return polled(!swapped || expected == value, address, expected, site);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

// Templates, so that a project's own overload for a type wins without a clash.
#define CUWHEEL_ATOMIC(name, expression)                   \
  template <class T>                                       \
  T name(T* at, cuwheel::Operand<T> value, CUWHEEL_SITE) { \
    return cuwheel::in_turn<T>(expression, site);          \
  }
#define CUWHEEL_UPDATE(name, expression) \
  CUWHEEL_ATOMIC(name, cuwheel::update(at, [=](T seen) { return expression; }))
#define CUWHEEL_ATOMICS(scope)                                                                \
  CUWHEEL_ATOMIC(atomicAdd##scope, cuwheel::add(at, value, site))                             \
  CUWHEEL_ATOMIC(atomicSub##scope, __atomic_fetch_sub(at, value, cuwheel::kAtomicOrder))      \
  CUWHEEL_ATOMIC(atomicExch##scope, cuwheel::exchange(at, value, site))                       \
  CUWHEEL_ATOMIC(atomicAnd##scope, __atomic_fetch_and(at, value, cuwheel::kAtomicOrder))      \
  CUWHEEL_ATOMIC(                                                                             \
      atomicOr##scope,                                                                        \
      cuwheel::polled(!value, at, __atomic_fetch_or(at, value, cuwheel::kAtomicOrder), site)) \
  CUWHEEL_ATOMIC(atomicXor##scope, __atomic_fetch_xor(at, value, cuwheel::kAtomicOrder))      \
  CUWHEEL_UPDATE(atomicMin##scope, value < seen ? value : seen)                               \
  CUWHEEL_UPDATE(atomicMax##scope, value > seen ? value : seen)                               \
  CUWHEEL_UPDATE(atomicInc##scope, seen >= value ? 0 : seen + 1)                              \
  CUWHEEL_UPDATE(atomicDec##scope, seen == 0 || seen > value ? value : seen - 1)              \
  template <class T>                                                                          \
  T atomicCAS##scope(T* at, cuwheel::Operand<T> expected, cuwheel::Operand<T> value,          \
                     CUWHEEL_SITE) {                                                          \
    return cuwheel::in_turn(cuwheel::compare_and_swap(at, expected, value, site), site);      \
  }

CUWHEEL_ATOMICS()
CUWHEEL_ATOMICS(_block)
CUWHEEL_ATOMICS(_system)
#undef CUWHEEL_ATOMICS
#undef CUWHEEL_UPDATE
#undef CUWHEEL_ATOMIC

// PTX's addresses, loads, stores and atomics.
#pragma once

#include "../atomics.h"
#include "values.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

// A shared address has 32 bits, but shared memory is in several places here. The top byte of one
// therefore numbers a window, which has room on both sides of the pointer that opened it.
class Windows {
 public:
  static Bits address(Bits pointer) {
    Windows& own = of_this_thread();
    unsigned i = 0;
    while (i < own.count_ && pointer - own.starts_[i] - kSize / 4 >= kSize / 2) ++i;
    if (i == kMost) return 0;
    if (i == own.count_) own.starts_[own.count_++] = (pointer - kSize / 2) & -(kSize / 16);
    return (i + 1) * kSize + (pointer - own.starts_[i]);
  }

  // A GPU takes a generic address too, by dropping its upper bits.
  static Bits pointer(Bits address, Site site = Site::here()) {
    if (address >> 32) return address;
    const Windows& own = of_this_thread();
    if (address / kSize - 1 >= own.count_) {
      running->fail(cudaErrorIllegalAddress, site,
                    "0x%x is not an address of shared memory. Use __cvta_generic_to_shared",
                    unsigned(address));
    }
    return own.starts_[address / kSize - 1] + address % kSize;
  }

 private:
  static constexpr Bits kSize = 1 << 24, kMost = 127;

  static Windows& of_this_thread() {
    static thread_local Windows own;
    return own;
  }

  unsigned count_;
  Bits starts_[kMost];
};

template <class T>
T* aligned(Bits address, Site site) {
  if (address % sizeof(T)) {
    running->fail(cudaErrorMisalignedAddress, site, "%p is not aligned for an access of %zu bytes",
                  reinterpret_cast<void*>(address), sizeof(T));
  }
  return reinterpret_cast<T*>(address);
}

template <class T, int N>
struct alignas(N * sizeof(Word<T>)) Vector {
  Word<T> at[N];
};

// A strong access is one through which threads communicate.
template <class T, int N, bool Strong>
Registers<N> load(Bits address, CUWHEEL_SITE) {
  const auto* from = aligned<const Vector<T, N>>(address, site);
  Vector<T, N> vector;
  if constexpr (Strong) {
    poll(from, site);
    for (int i = 0; i < N; ++i) vector.at[i] = __atomic_load_n(&from->at[i], __ATOMIC_ACQUIRE);
  } else {
    vector = *from;
  }
  Registers<N> loaded;
  for (int i = 0; i < N; ++i) {
    loaded.at[i] = std::conditional_t<std::is_integral_v<T>, T, Bits>(vector.at[i]);
  }
  return loaded;
}

template <class T, bool Strong, int N>
void store(Bits address, const Bits (&values)[N], CUWHEEL_SITE) {
  auto* to = aligned<Vector<T, N>>(address, site);
  Vector<T, N> vector;
  for (int i = 0; i < N; ++i) vector.at[i] = Word<T>(values[i]);
  if constexpr (Strong) {
    for (int i = 0; i < N; ++i) __atomic_store_n(&to->at[i], vector.at[i], __ATOMIC_RELEASE);
  } else {
    *to = vector;
  }
}

template <class T>
T* cell(Bits address, CUWHEEL_SITE) {
  return aligned<T>(address, site);
}

// To each of N floats in a word.
template <class T, int N>
Bits add_reals(Bits address, Bits values, CUWHEEL_SITE) {
  using Whole = std::conditional_t<N == 2, u32, Word<T>>;
  const auto* at = reinterpret_cast<decltype(get<T>(0))*>(address);
  const auto add = [=](Whole seen) {
    Bits sums[N];
    for (int i = 0; i < N; ++i) {
      sums[i] = put<T>(sum(at, get<T>(seen >> 16 * i), get<T>(values >> 16 * i)));
    }
    return Whole(pack<kWidth<Whole>>(sums));
  };
  return in_turn(update(aligned<Whole>(address, site), add), site);
}

// An asynchronous copy has finished when it returns. Beyond `present` bytes, it writes zeros.
inline void copy(Bits to, Bits from, Bits bytes, Bits present, CUWHEEL_SITE) {
  if ((bytes != 4 && bytes != 8 && bytes != 16) || present > bytes) {
    running->fail(cudaErrorIllegalInstruction, site,
                  "an asynchronous copy writes 4, 8 or 16 bytes, and reads no more than that");
  }
  if ((to | (present ? from : 0)) % bytes) {
    running->fail(cudaErrorMisalignedAddress, site,
                  "an asynchronous copy of %u bytes requires addresses aligned to that size",
                  unsigned(bytes));
  }
  if (present) memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), present);
  memset(reinterpret_cast<void*>(to + present), 0, bytes - present);
}

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

CUWHEEL_FUNCTION(size_t, __cvta_generic_to_shared, (const void* pointer),
                 cuwheel::ptx::Windows::address(uintptr_t(pointer)))
CUWHEEL_FUNCTION(void*, __cvta_shared_to_generic, (size_t address, CUWHEEL_SITE),
                 reinterpret_cast<void*>(cuwheel::ptx::Windows::pointer(address, site)))
CUWHEEL_FUNCTION(size_t, __cvta_generic_to_global, (const void* pointer), uintptr_t(pointer))
CUWHEEL_FUNCTION(void*, __cvta_global_to_generic, (size_t address),
                 reinterpret_cast<void*>(address))

template <class T = void>
unsigned __isShared(const void* pointer) {
  static_assert(cuwheel::kKnowsStaticShared || sizeof(T*) == 0,
                "__isShared and __isGlobal require Linux, and a build without AddressSanitizer");
  return cuwheel::is_shared(pointer);
}

template <class T = void>
unsigned __isGlobal(const void* pointer) {
  return !__isShared<T>(pointer) && !cuwheel::running->fiber().holds(pointer);
}

// A warp's product of matrices, for PTX's mma and for mma.h.
#pragma once

#include "threads.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

// How the lanes hold a matrix of elements T. The lines of both factors run along k.
//
// Lane 4g + t has the t-th run of each step along line g, and along every eighth line after it. Its
// registers go across a panel of lines, then along them, and then to the next panel.
template <class T, int Lines, int Length, int Run = kWidth<T> < 32 ? 32 / kWidth<T> : 1,
          int Panel = Lines == 8 ? 8 : 16>
struct Tile {
  using Element = T;
  static constexpr int kLines = Lines, kLength = Length, kRun = Run, kHeld = Lines * Length / 32;

  // Calls visit(i, line, along) for the first element of each of a lane's runs.
  template <class Visit>
  static CUWHEEL_INLINE void each_run(int lane, Visit visit) {
    constexpr int across = Panel / 8, steps = Length / (4 * Run);
#pragma GCC unroll 16
    for (int run = 0; run < kHeld / Run; ++run) {
      visit(run * Run, run / (across * steps) * Panel + run % across * 8 + lane / 4,
            (run / across % steps * 4 + lane % 4) * Run);
    }
  }
};

// Without branches, so that loops are vectorised.
template <class T>
CUWHEEL_INLINE auto factor(Word<T> bits) {
  if constexpr (std::is_same_v<T, f16>) {
    const u32 size = (bits & 0x7fff) << 13, exponent = size >> 23;
    const u32 tiny = -u32(exponent == 0), special = -u32(exponent == 31);
    const u32 moved = size + (112 << 23) + (special & 112 << 23) + (tiny & 1 << 23);
    const float value = same_bits<float>(moved) - same_bits<float>(tiny & 113 << 23);
    return same_bits<float>(same_bits<u32>(value) | u32(bits >> 15) << 31);
  } else if constexpr (std::is_class_v<T>) {
    return same_bits<float>(std::is_same_v<T, bf16> ? u32(bits) << 16 : bits & ~0x1fffu);
  } else {
    return std::conditional_t<std::is_integral_v<T>, int, T>(same_bits<T>(bits));
  }
}

template <class T, bool Saturates, class Sum>
CUWHEEL_INLINE Word<T> total(Sum products, Sum start) {
  if constexpr (std::is_integral_v<T>) {
    return u32(Saturates ? clamp<s32>(s64(products) + start) : s64(products) + start);
  } else if constexpr (std::is_class_v<T>) {
    return u16(put<T>(products + start));
  } else {
    return same_bits<Word<T>>(products + start);
  }
}

// Where a lane has its elements.
struct Factors {
  void* d;
  const void *a, *b, *c;
};

template <class D, class A, class B, class C, bool Saturates>
struct Product {
  static void multiply(Factors* const* lanes) {
#if defined(__x86_64__) && defined(__linux__)
    if (__builtin_cpu_supports("avx2")) return with_avx2(lanes);
#endif
    anywhere(lanes);
  }

 private:
  static constexpr int M = A::kLines, N = B::kLines, K = A::kLength;
  using Sum = decltype(factor<typename C::Element>(0));

  template <class Held, bool Transposes>
  static CUWHEEL_INLINE void collect(Sum* matrix, Factors* const* lanes,
                                     const void* Factors::* part) {
    using T = typename Held::Element;
    Word<T> words[32 * Held::kHeld];
    for (int lane = 0; lane < 32; ++lane) {
      const auto* held = static_cast<const Word<T>*>(lanes[lane]->*part);
      Held::each_run(lane, [&](int i, int line, int along) {
        if (!Transposes)
          memcpy(&words[line * Held::kLength + along], held + i, Held::kRun * sizeof *held);
        for (int j = 0; Transposes && j < Held::kRun; ++j)
          words[(along + j) * Held::kLines + line] = held[i + j];
      });
    }
    for (int i = 0; i < 32 * Held::kHeld; ++i) matrix[i] = factor<T>(words[i]);
  }

  static CUWHEEL_INLINE void anywhere(Factors* const* lanes) {
    Sum a[M * K], b[K * N], c[M * N];
    collect<A, false>(a, lanes, &Factors::a);
    collect<B, true>(b, lanes, &Factors::b);
    collect<C, false>(c, lanes, &Factors::c);
    Word<typename D::Element> d[M * N];
    for (int m = 0; m < M; ++m) {
      for (int n = 0; n < N; ++n) {
        Sum sum = 0;
#pragma GCC unroll 32
        for (int k = 0; k < K; ++k) sum += a[m * K + k] * b[k * N + n];
        if constexpr (std::is_same_v<Sum, float>)
          sum = sum == sum ? sum : same_bits<float>(~0u >> 1);
        d[m * N + n] = total<typename D::Element, Saturates>(sum, c[m * N + n]);
      }
    }
    for (int lane = 0; lane < 32; ++lane) {
      auto* held = static_cast<Word<typename D::Element>*>(lanes[lane]->d);
      D::each_run(lane, [&](int i, int line, int along) {
        memcpy(held + i, &d[line * N + along], D::kRun * sizeof *held);
      });
    }
  }

#if defined(__x86_64__) && defined(__linux__)
  __attribute__((target("avx2"), flatten)) static void with_avx2(Factors* const* lanes) {
    anywhere(lanes);
  }
#endif
};

// Registers, as they would lie in memory.
template <class T, int N>
struct Packed {
  std::conditional_t<kWidth<T> == 64, u64, u32> words[N];

  Packed() = default;
  explicit Packed(const Bits (&registers)[N]) {
    for (int i = 0; i < N; ++i) words[i] = registers[i];
  }
};

template <class D, class A, class B, class C, int Count, void (*Work)(Factors* const*), int I,
          int J, int L>
Registers<Count> mma(const Bits (&a)[I], const Bits (&b)[J], const Bits (&c)[L], CUWHEEL_SITE) {
  const Packed<A, I> left(a);
  const Packed<B, J> right(b);
  const Packed<C, L> start(c);
  Packed<D, Count> sums;
  Factors own = {&sums, &left, &right, &start};
  as_a_warp<Factors, Work>(own, site);
  Registers<Count> result;
  for (int i = 0; i < Count; ++i) result.at[i] = sums.words[i];
  return result;
}

template <class D, class A, class B, class C, int M, int K, bool Saturates>
using Mma = Product<Tile<D, M, 8, 2>, Tile<A, M, K>, Tile<B, 8, K>, Tile<C, M, 8, 2>, Saturates>;

// Volta's m8n8k4 is four products, each by lanes 4q to 4q + 3 and the four that are 16 further on.
template <class Sum, bool ByRowsA, bool ByColumnsB>
struct QuadPairs {
  static void multiply(Factors* const* lanes) {
    for (int lane = 0; lane < 32; ++lane) {
      const auto element = [&](const void* Factors::* part, bool by_lines, int line, int k) {
        const Factors& holder = *lanes[line / 4 * 16 + (lane & 12) + (by_lines ? line % 4 : k)];
        return factor<f16>(static_cast<const u16*>(holder.*part)[by_lines ? k : line % 4]);
      };
      for (int i = 0; i < 8; ++i) {
        constexpr bool is_half = std::is_same_v<Sum, f16>;
        const int row = lane / 16 * 4 + (is_half ? lane % 4 : (lane & 1) + (i & 2));
        const int column = is_half ? i : (i & 5) + (lane & 2);
        float sum = 0;
        for (int k = 0; k < 4; ++k) {
          sum +=
              element(&Factors::a, ByRowsA, row, k) * element(&Factors::b, ByColumnsB, column, k);
        }
        const float start = factor<Sum>(static_cast<const Word<Sum>*>(lanes[lane]->c)[i]);
        static_cast<Word<Sum>*>(lanes[lane]->d)[i] = total<Sum, false>(sum, start);
      }
    }
  }
};

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

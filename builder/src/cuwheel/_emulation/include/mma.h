// nvcuda::wmma. A lane holds the elements that it holds on an H100.
#pragma once
#pragma GCC system_header

#include "cuda_fp16.h"
#include "cuda_runtime.h"

struct __nv_bfloat16;

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

}  // namespace nvcuda::wmma

namespace cuwheel CUWHEEL_PRIVATE {
namespace ptx {

template <class T>
struct Named {
  using Type = T;
};
template <>
struct Named<__half> : Named<f16> {};
template <>
struct Named<__nv_bfloat16> : Named<bf16> {};
template <>
struct Named<nvcuda::wmma::precision::tf32> : Named<tf32> {};

template <class T, class... Types>
constexpr bool is_among = (std::is_same_v<T, Types> || ...);

// With 32 columns, the lanes hold the transposed product: that of b and a.
template <class Use, int M, int N, int K, class T>
auto tile_of() {
  if constexpr (std::is_same_v<Use, nvcuda::wmma::accumulator>) {
    static_assert(is_among<T, f16, f32, f64, s32>, "wmma has no accumulator of this type");
    return Tile<T, N == 32 ? N : M, N == 32 ? M : N, 2>();
  } else {
    static_assert(K == 16 ? is_among<T, f16, bf16, s8, u8>
                          : is_among<T, std::conditional_t<K == 8, tf32, f64>>,
                  "wmma has no factor of this type and shape");
    constexpr bool is_b = std::is_same_v<Use, nvcuda::wmma::matrix_b>;
    constexpr int lines = is_b ? N : M;
    return Tile<T, lines, K, Tile<T, lines, K>::kRun,
                lines == 8 || (is_b && lines == 16) ? 8 : 16>();
  }
}

// Between a lane's `Count` elements and memory, in which the tile's lines may be columns.
template <class Held, int Count, bool Stores>
struct Transfer {
  const void *fragment, *memory;
  unsigned pitch;
  bool by_lines;

  static void none(Transfer* const*) {}
  static void all(Transfer* const* lanes) {
    for (int lane = 0; lane < 32; ++lane) lanes[lane]->of_lane(lane);
  }

  void of_lane(int lane) const {
    using Element = Word<typename Held::Element>;
    auto* const held = static_cast<Element*>(const_cast<void*>(fragment));
    auto* const tile = static_cast<Element*>(const_cast<void*>(memory));
    const auto move = [&](int i, size_t at, int count) {
      memcpy(Stores ? tile + at : held + i, Stores ? held + i : tile + at, count * sizeof *held);
    };
    const size_t step = pitch;
    if (by_lines) {
      Held::each_run(lane,
                     [&](int i, int line, int along) { move(i, line * step + along, Held::kRun); });
    } else {
      Held::each_run(lane, [&](int i, int line, int along) {
        for (int j = 0; j < Held::kRun; ++j) move(i + j, (along + j) * step + line, 1);
      });
    }
    for (int i = Held::kHeld; i < Count; ++i) held[i] = held[i - Held::kHeld];
  }
};

template <bool Stores, class Fragment>
void transfer(const Fragment& fragment, const void* memory, unsigned pitch, bool by_lines,
              Site site) {
  using Part = Transfer<typename Fragment::cuwheel_tile, Fragment::num_elements, Stores>;
  Part own = {fragment.x, memory, pitch, by_lines};
#ifdef CUWHEEL_CHECK
  // The checker follows only what a thread does itself.
  __syncwarp(~0u, site);
  own.of_lane(lane());
  as_a_warp<Part, Part::none>(own, site);
#else
  as_a_warp<Part, Part::all>(own, site);
#endif
}

}  // namespace ptx
}  // namespace cuwheel CUWHEEL_PRIVATE

namespace nvcuda::wmma {

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  static_assert(K == 16 ? M * N == 256 && M >= 8 && N >= 8
                        : M == 2 * K && N == M && (K == 8 || K == 4),
                "wmma has no fragment of this shape");
  using cuwheel_tile =
      decltype(cuwheel::ptx::tile_of<Use, M, N, K, typename cuwheel::ptx::Named<T>::Type>());
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;

  // A factor of halves has the size that it has on Volta, and repeats its elements.
  static constexpr int num_elements =
      std::is_same_v<T, __half> && !std::is_same_v<Use, accumulator> ? 16 : cuwheel_tile::kHeld;
  static constexpr int num_storage_elements = num_elements;
  alignas(8) storage_element_type x[num_elements];
};

template <class Use, int M, int N, int K, class T, class Layout>
void fill_fragment(fragment<Use, M, N, K, T, Layout>& to,
                   const typename fragment<Use, M, N, K, T, Layout>::storage_element_type& value) {
  for (auto& element : to.x) element = value;
}

template <class Use, int M, int N, int K, class T, class Layout>
void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& to,
                      const typename fragment<Use, M, N, K, T, Layout>::storage_element_type* from,
                      unsigned pitch, CUWHEEL_SITE) {
  static_assert(!std::is_same_v<Use, accumulator>, "give mem_row_major or mem_col_major");
  const bool by_lines = std::is_same_v<Use, matrix_a> == std::is_same_v<Layout, row_major>;
  cuwheel::ptx::transfer<false>(to, from, pitch, by_lines, site);
}

template <int M, int N, int K, class T>
void load_matrix_sync(fragment<accumulator, M, N, K, T>& to, const cuwheel::Operand<T>* from,
                      unsigned pitch, layout_t layout, CUWHEEL_SITE) {
  cuwheel::ptx::transfer<false>(to, from, pitch, (layout == mem_row_major) == (N != 32), site);
}

template <int M, int N, int K, class T>
void store_matrix_sync(cuwheel::Operand<T>* to, const fragment<accumulator, M, N, K, T>& from,
                       unsigned pitch, layout_t layout, CUWHEEL_SITE) {
  cuwheel::ptx::transfer<true>(from, to, pitch, (layout == mem_row_major) == (N != 32), site);
}

template <int M, int N, int K, class D, class T, class Left, class Right, class C>
void mma_sync(fragment<accumulator, M, N, K, D>& d, const fragment<matrix_a, M, N, K, T, Left>& a,
              const fragment<matrix_b, M, N, K, T, Right>& b,
              const fragment<accumulator, M, N, K, C>& c, bool saturate = false, CUWHEEL_SITE) {
  using namespace cuwheel::ptx;
  using First = std::conditional_t<N == 32, decltype(b), decltype(a)>;
  using Second = std::conditional_t<N == 32, decltype(a), decltype(b)>;
  Factors own = {d.x, N == 32 ? b.x : a.x, N == 32 ? a.x : b.x, c.x};
  const auto multiply = [&](auto saturates) {
    using Work = Product<typename fragment<accumulator, M, N, K, D>::cuwheel_tile,
                         typename std::decay_t<First>::cuwheel_tile,
                         typename std::decay_t<Second>::cuwheel_tile,
                         typename fragment<accumulator, M, N, K, C>::cuwheel_tile, saturates.value>;
    as_a_warp<Factors, Work::multiply>(own, site);
  };
  if (!saturate) return multiply(std::false_type());
  if constexpr (std::is_integral_v<D>) return multiply(std::true_type());
  cuwheel::running->fail(cudaErrorNotSupported, site, "mma_sync saturates only integers");
}

inline float __float_to_tf32(float value) { return __uint_as_float(cuwheel::ptx::to_tf32(value)); }

}  // namespace nvcuda::wmma

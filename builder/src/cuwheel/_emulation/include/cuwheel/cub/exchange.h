// WarpExchange and BlockExchange.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

// `Guarded` is for NVIDIA's variants that require no barrier between two uses.
template <class Team, class T, int Items, bool Guarded>
class Exchanger : public Collective<Team, T[Team::kSize * Items]> {
 public:
  using Exchanger::Collective::Collective;

#define CUWHEEL_EXCHANGE(name, team, to, from)       \
  template <class Out>                               \
  void name(const T(&in)[Items], Out(&out)[Items]) { \
    move(team, in, out, to, from);                   \
  }                                                  \
  void name(T(&items)[Items]) { name(items, items); }
  CUWHEEL_EXCHANGE(BlockedToStriped, this->team_, in_blocks(), in_stripes())
  CUWHEEL_EXCHANGE(StripedToBlocked, this->team_, in_stripes(), in_blocks())
  CUWHEEL_EXCHANGE(BlockedToWarpStriped, warp(), in_blocks(), in_warp_stripes())
  CUWHEEL_EXCHANGE(WarpStripedToBlocked, warp(), in_warp_stripes(), in_blocks())
#undef CUWHEEL_EXCHANGE

#define CUWHEEL_SCATTER(name, from)                                         \
  template <class Out, class Rank>                                          \
  void name(const T(&in)[Items], Out(&out)[Items], Rank(&ranks)[Items]) {   \
    move(this->team_, in, out, [&](int i) { return int(ranks[i]); }, from); \
  }                                                                         \
  template <class Rank>                                                     \
  void name(T(&items)[Items], Rank(&ranks)[Items]) {                        \
    name(items, items, ranks);                                              \
  }
  CUWHEEL_SCATTER(ScatterToBlocked, in_blocks())
  CUWHEEL_SCATTER(ScatterToStriped, in_stripes())
#undef CUWHEEL_SCATTER

  template <class Out, class Rank>
  void ScatterToStripedGuarded(const T (&in)[Items], Out (&out)[Items], Rank (&ranks)[Items]) {
    // Otherwise a check build would report the places that no item goes to as unset.
    move(this->team_, in, out, in_stripes(), in_stripes());
    this->team_.sync();
    ScatterToStriped(in, out, ranks);
  }
  template <class Rank>
  void ScatterToStripedGuarded(T (&items)[Items], Rank (&ranks)[Items]) {
    ScatterToStripedGuarded(items, items, ranks);
  }
  template <class Out, class Rank, class Flag>
  void ScatterToStripedFlagged(const T (&in)[Items], Out (&out)[Items], Rank (&ranks)[Items],
                               Flag (&valid)[Items]) {
    int places[Items];
    for (int i = 0; i < Items; ++i) places[i] = valid[i] ? int(ranks[i]) : -1;
    ScatterToStripedGuarded(in, out, places);
  }
  template <class Rank, class Flag>
  void ScatterToStripedFlagged(T (&items)[Items], Rank (&ranks)[Items], Flag (&valid)[Items]) {
    ScatterToStripedFlagged(items, items, ranks, valid);
  }

 private:
  static constexpr int kLanes = Team::kSize < 32 ? Team::kSize : 32;

  Warp<kLanes> warp() const { return {this->team_.site}; }
  auto in_blocks() const { return blocked<Items>(this->team_.rank); }
  auto in_stripes() const { return striped<Team::kSize>(this->team_.rank); }
  auto in_warp_stripes() const { return warp_striped<Items, kLanes>(this->team_.rank); }

  template <class Among, class Out, class To, class From>
  void move(const Among& among, const T (&in)[Items], Out (&out)[Items], To to, From from) {
    if (Guarded) this->team_.sync();
    detail::exchange(among, this->storage_, in, out, to, from);
    if (Guarded) this->team_.sync();
  }
};

}  // namespace detail

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class T, int Items, int Threads = 32, int Algorithm = WARP_EXCHANGE_SMEM>
struct WarpExchange : detail::Exchanger<detail::Warp<Threads>, T, Items, false> {
  using WarpExchange::Exchanger::Exchanger;
  // With shuffles NVIDIA's has no storage, so that warps may share it.
  static_assert(Algorithm == WARP_EXCHANGE_SMEM, "use WARP_EXCHANGE_SMEM in the emulation");
};

template <class T, int X, int Items, bool TimeSliced = false, int Y = 1, int Z = 1,
          int LegacyArch = 0>
struct BlockExchange : detail::Exchanger<detail::Block<X, Y, Z>, T, Items, TimeSliced> {
  using BlockExchange::Exchanger::Exchanger;
};

}  // namespace cub

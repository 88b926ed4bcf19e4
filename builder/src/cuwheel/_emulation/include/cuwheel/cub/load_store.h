// Loads and stores of a tile. Those that transpose on a GPU go directly here, and keep the barrier.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

template <class Place, class Input, class T, int Items>
void load(Place place, Input in, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i) {
    if (place(i) < valid) items[i] = in[place(i)];
  }
}

template <class Place, class Input, class T, int Items, class Default>
void load(Place place, Input in, T (&items)[Items], int valid, Default otherwise) {
  for (T& item : items) item = otherwise;
  detail::load(place, in, items, valid);
}

template <class Place, class Output, class T, int Items>
void store(Place place, Output out, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i) {
    if (place(i) < valid) out[place(i)] = items[i];
  }
}

// In the order of each of the four public enumerations.
enum Transfer { kDirect, kStriped, kVectorize, kTranspose, kWarpTranspose, kTimesliced };

template <class Team, int Items, int How>
class Mover : public Collective<Team> {
 public:
  using Mover::Collective::Collective;

 protected:
  auto place() const {
    if constexpr (How == kStriped) {
      return striped<Team::kSize>(this->team_.rank);
    } else {
      return blocked<Items>(this->team_.rank);
    }
  }
  void sync() const {
    if (How == kTranspose || How == kTimesliced) this->team_.sync();
    if (How == kWarpTranspose) __syncwarp(~0u, this->team_.site);
  }
};

template <class Team, class T, int Items, int How>
struct Loader : Mover<Team, Items, How> {
  using Loader::Mover::Mover;

  template <class Input, class... Limits>
  void Load(Input in, T (&items)[Items], Limits... valid_and_default) {
    detail::load(this->place(), in, items, valid_and_default...);
    this->sync();
  }
};

template <class Team, class T, int Items, int How>
struct Storer : Mover<Team, Items, How> {
  using Storer::Mover::Mover;

  template <class Output>
  void Store(Output out, T (&items)[Items], int valid = INT_MAX) {
    this->sync();
    detail::store(this->place(), out, items, valid);
  }
};

}  // namespace detail

#define CUWHEEL_DIRECT(name, move, place)                                  \
  template <class Iterator, class T, int Items, class... Limits>           \
  void name(int rank, Iterator tile, T(&items)[Items], Limits... limits) { \
    detail::move(detail::place<Items>(rank), tile, items, limits...);      \
  }
#define CUWHEEL_TRANSFER(Move, MOVE, move, Base)                                                   \
  CUWHEEL_DIRECT(Move##DirectBlocked, move, blocked)                                               \
  CUWHEEL_DIRECT(Move##DirectBlockedVectorized, move, blocked)                                     \
  CUWHEEL_DIRECT(Move##DirectWarpStriped, move, warp_striped)                                      \
  template <int Threads, class Iterator, class T, int Items, class... Limits>                      \
  void Move##DirectStriped(int rank, Iterator tile, T(&items)[Items], Limits... limits) {          \
    detail::move(detail::striped<Threads>(rank), tile, items, limits...);                          \
  }                                                                                                \
  enum Warp##Move##Algorithm{WARP_##MOVE##_DIRECT, WARP_##MOVE##_STRIPED, WARP_##MOVE##_VECTORIZE, \
                             WARP_##MOVE##_TRANSPOSE};                                             \
  enum Block##Move##Algorithm{                                                                     \
      BLOCK_##MOVE##_DIRECT,         BLOCK_##MOVE##_STRIPED,                                       \
      BLOCK_##MOVE##_VECTORIZE,      BLOCK_##MOVE##_TRANSPOSE,                                     \
      BLOCK_##MOVE##_WARP_TRANSPOSE, BLOCK_##MOVE##_WARP_TRANSPOSE_TIMESLICED};                    \
  template <class T, int Items, Warp##Move##Algorithm How = WARP_##MOVE##_DIRECT,                  \
            int Threads = 32, int LegacyArch = 0>                                                  \
  struct Warp##Move : detail::Base<detail::Warp<Threads>, T, Items, How> {                         \
    using Warp##Move::Base::Base;                                                                  \
  };                                                                                               \
  template <class T, int X, int Items, Block##Move##Algorithm How = BLOCK_##MOVE##_DIRECT,         \
            int Y = 1, int Z = 1, int LegacyArch = 0>                                              \
  struct Block##Move : detail::Base<detail::Block<X, Y, Z>, T, Items, How> {                       \
    using Block##Move::Base::Base;                                                                 \
  };
CUWHEEL_TRANSFER(Load, LOAD, load, Loader)
CUWHEEL_TRANSFER(Store, STORE, store, Storer)
#undef CUWHEEL_TRANSFER
#undef CUWHEEL_DIRECT

}  // namespace cub

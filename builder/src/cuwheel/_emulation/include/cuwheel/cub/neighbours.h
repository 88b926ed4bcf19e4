// The block primitives that compare or move adjacent items.
#pragma once

#include "teams.h"

namespace cub {
namespace detail {

template <class T, int Threads>
struct Edges {
  T firsts[Threads], lasts[Threads];
};

template <class T, int X, int Y, int Z>
class Neighbours : public Collective<Block<X, Y, Z>, Edges<T, X * Y * Z>> {
 public:
  using Neighbours::Collective::Collective;

 protected:
  template <int Items>
  void share(const T (&items)[Items], bool for_previous, bool for_next) {
    if (for_previous) this->storage_.lasts[this->team_.rank] = items[Items - 1];
    if (for_next) this->storage_.firsts[this->team_.rank] = items[0];
    this->team_.sync();
  }

  // These call `visit(i, place in the tile, neighbour)`, in an order that lets it overwrite item i.
  // At the tile's edge the neighbour is `outside`, which may be null.
  template <int Items, class Visit>
  void with_previous(const T (&items)[Items], const T* outside, Visit visit) {
    const int rank = this->team_.rank;
    const T* edge = rank ? &this->storage_.lasts[rank - 1] : outside;
    for (int i = Items - 1; i >= 0; --i) visit(i, rank * Items + i, i ? &items[i - 1] : edge);
  }
  template <int Items, class Visit>
  void with_next(const T (&items)[Items], const T* outside, Visit visit) {
    const int rank = this->team_.rank;
    const T* edge = rank + 1 < X * Y * Z ? &this->storage_.firsts[rank + 1] : outside;
    for (int i = 0; i < Items; ++i)
      visit(i, rank * Items + i, i + 1 < Items ? &items[i + 1] : edge);
  }
};

}  // namespace detail

template <class T, int X, int Y = 1, int Z = 1, int LegacyArch = 0>
class BlockDiscontinuity : public detail::Neighbours<T, X, Y, Z> {
 public:
  using BlockDiscontinuity::Neighbours::Neighbours;

  template <int N, class Flag, class Differ>
  void FlagHeads(Flag (&heads)[N], T (&items)[N], Differ differ) {
    flag(heads, nullptr, kNone, nullptr, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagHeads(Flag (&heads)[N], T (&items)[N], Differ differ, T before) {
    flag(heads, &before, kNone, nullptr, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagTails(Flag (&tails)[N], T (&items)[N], Differ differ) {
    flag(kNone, nullptr, tails, nullptr, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagTails(Flag (&tails)[N], T (&items)[N], Differ differ, T after) {
    flag(kNone, nullptr, tails, &after, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagHeadsAndTails(Flag (&heads)[N], Flag (&tails)[N], T (&items)[N], Differ differ) {
    flag(heads, nullptr, tails, nullptr, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagHeadsAndTails(Flag (&heads)[N], Flag (&tails)[N], T after, T (&items)[N],
                         Differ differ) {
    flag(heads, nullptr, tails, &after, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagHeadsAndTails(Flag (&heads)[N], T before, Flag (&tails)[N], T (&items)[N],
                         Differ differ) {
    flag(heads, &before, tails, nullptr, items, differ);
  }
  template <int N, class Flag, class Differ>
  void FlagHeadsAndTails(Flag (&heads)[N], T before, Flag (&tails)[N], T after, T (&items)[N],
                         Differ differ) {
    flag(heads, &before, tails, &after, items, differ);
  }

 private:
  static constexpr bool* kNone = nullptr;

  template <class Head, class Tail, int N, class Differ>
  void flag(Head* heads, const T* before, Tail* tails, const T* after, T (&items)[N],
            Differ& differ) {
    const auto between = [&](const T& a, const T& b, [[maybe_unused]] int place_of_b) {
      if constexpr (std::is_invocable_v<Differ&, const T&, const T&, int>) {
        return differ(a, b, place_of_b);
      } else {
        return differ(a, b);
      }
    };
    this->share(items, heads, tails);
    if (heads) {
      this->with_previous(items, before, [&](int i, int place, const T* previous) {
        heads[i] = previous ? Head(between(*previous, items[i], place)) : Head(1);
      });
    }
    if (tails) {
      this->with_next(items, after, [&](int i, int place, const T* next) {
        tails[i] = next ? Tail(between(items[i], *next, place + 1)) : Tail(1);
      });
    }
  }
};

template <class T, int X, int Y = 1, int Z = 1, int LegacyArch = 0>
class BlockAdjacentDifference : public detail::Neighbours<T, X, Y, Z> {
 public:
  using BlockAdjacentDifference::Neighbours::Neighbours;

  template <int N, class Out, class Subtract, class... Before>
  void SubtractLeft(T (&in)[N], Out (&out)[N], Subtract subtract, Before... before) {
    SubtractLeftPartialTile(in, out, subtract, INT_MAX, before...);
  }
  template <int N, class Out, class Subtract>
  void SubtractLeftPartialTile(T (&in)[N], Out (&out)[N], Subtract subtract, int valid) {
    left(in, out, subtract, valid, nullptr);
  }
  template <int N, class Out, class Subtract>
  void SubtractLeftPartialTile(T (&in)[N], Out (&out)[N], Subtract subtract, int valid, T before) {
    left(in, out, subtract, valid, &before);
  }
  template <int N, class Out, class Subtract>
  void SubtractRight(T (&in)[N], Out (&out)[N], Subtract subtract) {
    right(in, out, subtract, INT_MAX, nullptr);
  }
  template <int N, class Out, class Subtract>
  void SubtractRight(T (&in)[N], Out (&out)[N], Subtract subtract, T after) {
    right(in, out, subtract, INT_MAX, &after);
  }
  template <int N, class Out, class Subtract>
  void SubtractRightPartialTile(T (&in)[N], Out (&out)[N], Subtract subtract, int valid) {
    right(in, out, subtract, valid, nullptr);
  }

 private:
  template <int N, class Out, class Subtract>
  void left(T (&in)[N], Out (&out)[N], Subtract& subtract, int valid, const T* before) {
    this->share(in, true, false);
    this->with_previous(in, before, [&](int i, int place, const T* previous) {
      out[i] = previous && place < valid ? Out(subtract(in[i], *previous)) : Out(in[i]);
    });
  }
  template <int N, class Out, class Subtract>
  void right(T (&in)[N], Out (&out)[N], Subtract& subtract, int valid, const T* after) {
    this->share(in, false, true);
    this->with_next(in, after, [&](int i, int place, const T* next) {
      out[i] = next && place + 1 < valid ? Out(subtract(in[i], *next)) : Out(in[i]);
    });
  }
};

template <class T, int X, int Y = 1, int Z = 1, int LegacyArch = 0>
class BlockShuffle : public detail::Neighbours<T, X, Y, Z> {
  static constexpr int kThreads = X * Y * Z;

 public:
  using BlockShuffle::Neighbours::Neighbours;

  void Offset(T in, T& out, int distance = 1) {
    this->share({in}, false, true);
    const int source = this->team_.rank + distance;
    if (source >= 0 && source < kThreads) out = this->storage_.firsts[source];
  }
  void Rotate(T in, T& out, unsigned distance = 1) {
    Offset(in, out, int((this->team_.rank + distance) % kThreads) - this->team_.rank);
  }
  template <int N, class... Last>
  void Up(T (&in)[N], T (&out)[N], Last&... last_of_block) {
    this->share(in, true, false);
    this->with_previous(in, nullptr, [&](int i, int, const T* previous) {
      if (previous) out[i] = *previous;
    });
    ((last_of_block = this->storage_.lasts[kThreads - 1]), ...);
  }
  template <int N, class... First>
  void Down(T (&in)[N], T (&out)[N], First&... first_of_block) {
    this->share(in, false, true);
    this->with_next(in, nullptr, [&](int i, int, const T* next) {
      if (next) out[i] = *next;
    });
    ((first_of_block = this->storage_.firsts[0]), ...);
  }
};

}  // namespace cub

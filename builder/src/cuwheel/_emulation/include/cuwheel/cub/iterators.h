// The iterators of CUB 2, of which CUB 3 keeps some.
#pragma once

#include "types.h"

namespace cub {
namespace detail {

// It moves a cursor, which is a number or another iterator. `Self::at(cursor)` gives an element.
template <class Self, class T, class Cursor, class Offset>
class Adapter {
 public:
  using self_type = Self;
  using value_type = T;
  using difference_type = Offset;
  using pointer = T*;
  using reference = T;
  using iterator_category = std::random_access_iterator_tag;

  auto operator[](Offset n) const { return self().at(cursor_ + n); }
  auto operator*() const { return self().at(cursor_); }
  Self& operator+=(Offset n) { return cursor_ += n, static_cast<Self&>(*this); }
  Self& operator-=(Offset n) { return cursor_ -= n, static_cast<Self&>(*this); }
  Self& operator++() { return *this += 1; }
  Self operator++(int) { return ++*this - 1; }
  Self operator+(Offset n) const { return Self(self()) += n; }
  Self operator-(Offset n) const { return Self(self()) -= n; }
  Offset operator-(const Adapter& other) const { return Offset(cursor_ - other.cursor_); }
  bool operator==(const Adapter& other) const { return cursor_ == other.cursor_; }
  bool operator!=(const Adapter& other) const { return !(*this == other); }

 protected:
  explicit Adapter(Cursor cursor) : cursor_(cursor) {}

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
  Cursor cursor_;
};

struct Sink {
  template <class T>
  void operator=(const T&) const {}
};

}  // namespace detail

template <class T, class Offset = ptrdiff_t>
struct CountingInputIterator : detail::Adapter<CountingInputIterator<T, Offset>, T, T, Offset> {
  CountingInputIterator(const T& first) : CountingInputIterator::Adapter(first) {}
  T at(T count) const { return count; }
};

template <class T, class Offset = ptrdiff_t>
struct ConstantInputIterator
    : detail::Adapter<ConstantInputIterator<T, Offset>, T, Offset, Offset> {
  T value;
  ConstantInputIterator(T value, Offset at = 0)
      : ConstantInputIterator::Adapter(at), value(value) {}
  T at(Offset) const { return value; }
};

template <class T, class Convert, class Input, class Offset = ptrdiff_t>
struct TransformInputIterator
    : detail::Adapter<TransformInputIterator<T, Convert, Input, Offset>, T, Input, Offset> {
  mutable Convert convert;
  TransformInputIterator(Input input, Convert convert)
      : TransformInputIterator::Adapter(input), convert(convert) {}
  T at(Input place) const { return convert(*place); }
};

template <class Input, class Offset = ptrdiff_t, class T = detail::Value<Input>>
struct ArgIndexInputIterator : detail::Adapter<ArgIndexInputIterator<Input, Offset, T>,
                                               KeyValuePair<Offset, T>, Offset, Offset> {
  Input input;
  ArgIndexInputIterator(Input input, Offset at = 0)
      : ArgIndexInputIterator::Adapter(at), input(input) {}
  KeyValuePair<Offset, T> at(Offset index) const { return {index, T(input[index])}; }
};

enum CacheLoadModifier {
  LOAD_DEFAULT,
  LOAD_CA,
  LOAD_CG,
  LOAD_CS,
  LOAD_CV,
  LOAD_LDG,
  LOAD_VOLATILE
};

template <CacheLoadModifier Modifier, class T, class Offset = ptrdiff_t>
struct CacheModifiedInputIterator : detail::Adapter<CacheModifiedInputIterator<Modifier, T, Offset>,
                                                    std::remove_cv_t<T>, const T*, Offset> {
  CacheModifiedInputIterator(const T* first) : CacheModifiedInputIterator::Adapter(first) {}
  std::remove_cv_t<T> at(const T* place) const { return *place; }
};

template <class Offset = ptrdiff_t>
struct DiscardOutputIterator
    : detail::Adapter<DiscardOutputIterator<Offset>, void, Offset, Offset> {
  DiscardOutputIterator(Offset at = 0) : DiscardOutputIterator::Adapter(at) {}
  detail::Sink at(Offset) const { return {}; }
};

}  // namespace cub

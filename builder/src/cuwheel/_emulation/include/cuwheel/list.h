// A growing array of plain values. Every CUDA source would pay for <vector>.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "qualifiers.h"

namespace cuwheel CUWHEEL_PRIVATE {

template <class T>
class List {
 public:
  List() = default;
  List(const List& other) { *this = other; }
  List& operator=(const List& other) {
    if (this == &other) return *this;
    size_ = 0;
    for (const T& item : other) add(item);
    return *this;
  }
  ~List() { free(items_); }

  size_t size() const { return size_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](size_t index) const { return items_[index]; }

  // It is `size()` if there is none.
  size_t find(T item) const {
    size_t index = 0;
    while (index < size_ && items_[index] != item) ++index;
    return index;
  }
  bool has(T item) const { return find(item) < size_; }

  void add(T item) {
    if (size_ == room_) {
      room_ = 2 * room_ + 2;
      items_ = static_cast<T*>(realloc(items_, room_ * sizeof(T)));
      if (!items_) abort();
    }
    items_[size_++] = item;
  }

  bool remove(T item) {
    const size_t index = find(item);
    if (index == size_) return false;
    memmove(items_ + index, items_ + index + 1, (--size_ - index) * sizeof(T));
    return true;
  }

 private:
  T* items_ = nullptr;
  size_t size_ = 0, room_ = 0;
};

}  // namespace cuwheel CUWHEEL_PRIVATE

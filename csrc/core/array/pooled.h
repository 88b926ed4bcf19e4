// Working memory of any plain type, from a device's pool.
#pragma once

#include "core/array/copy.h"

namespace ck {

// Its copies share the memory.
template <class T>
class Pooled {
  static_assert(sizeof(T) % 4 == 0, "it is held as an array of int32");

 public:
  Pooled() = default;

  Pooled(Backend& backend, Index size) : size_(size) {
    check_room(backend, size * sizeof(T));
    storage_ = backend.allocate(size * sizeof(T), Memory::device);
    data_ = reinterpret_cast<T*>(storage_->data);
  }

  // Views host memory, which must outlast the view.
  Pooled(const T* host, Index size)
      : storage_(cpu::backend().borrow(const_cast<T*>(host), nullptr)),
        data_(const_cast<T*>(host)),
        size_(size) {}

  T* data() const { return data_; }
  Index size() const { return size_; }
  T& operator[](Index at) const { return data_[at]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

  // For memory that outlives a call, and so may be read on another stream.
  const T* read() const {
    if (storage_) storage_->use(Access::read);
    return data_;
  }

  Pooled slice(Index first, Index size) const {
    Pooled part = *this;
    part.data_ += first;
    part.size_ = size;
    return part;
  }

  // The same memory, as `size` elements of another type.
  template <class Other>
  Pooled<Other> reused(Index size) const {
    Pooled<Other> other;
    other.storage_ = storage_;
    other.data_ = reinterpret_cast<Other*>(data_);
    other.size_ = size;
    return other;
  }

  Array as_array(DType dtype = DType::int32) const {
    const auto length = static_cast<Index>(size_ * sizeof(T) / item_size(dtype));
    return {storage_, reinterpret_cast<char*>(data_), dtype, {length}, {1}, false};
  }

  // Sets every four bytes.
  void fill_words(std::uint32_t word) const { fill(as_array(), &word); }

  void copy_to(const Pooled& target) const {
    if (size_ > 0) copy_into(target.slice(0, size_).as_array(), as_array());
  }

  // Itself if it is there already.
  Pooled on(Backend& backend) const {
    if (!storage_ || &storage_->backend == &backend) return *this;
    const Pooled moved(backend, size_);
    copy_to(moved);
    return moved;
  }

  // Waits for one element.
  T fetch(Index at) const {
    T value;
    slice(at, 1).copy_to(Pooled(&value, 1));
    return value;
  }

  // Makes room for `size` elements, at least doubling. The first `kept` keep their values.
  void reserve(Backend& backend, Index size, Index kept = 0) {
    if (size <= size_) return;
    const Pooled larger(backend, std::max(size, 2 * size_));
    slice(0, kept).copy_to(larger);
    *this = larger;
  }

 private:
  template <class>
  friend class Pooled;

  // Linux grants host memory that it does not have, and later kills the process for using it.
  static void check_room(Backend& backend, size_t bytes) {
    constexpr size_t kWorthAsking = size_t{256} << 20;
    if (backend.device || bytes < kWorthAsking) return;
    const size_t free = backend.memory_info().free + backend.cached_bytes();
    if (bytes <= free) return;
    throw OutOfMemoryError("cannot allocate " + size_text(bytes) + " on cpu, which has " +
                           size_text(free) + " free. Delete arrays, or work on less data.");
  }

  StoragePtr storage_;
  T* data_ = nullptr;
  Index size_ = 0;
};

}  // namespace ck

// What is known of a kernel, and calling one whose type is not.
#pragma once

#include <new>
#include <utility>

#include "block.h"

namespace cuwheel CUWHEEL_PRIVATE {

struct Kernel {
  size_t static_shared = 0;
  size_t dynamic_limit = SIZE_MAX;  // Until it is set, what the static part leaves of the default.
  unsigned max_threads = kMaxThreads;
  int carveout = -1;

  size_t dynamic_shared() const {
    if (dynamic_limit != SIZE_MAX) return dynamic_limit;
    return static_shared < kDefaultShared ? kDefaultShared - static_shared : 0;
  }
};

// `Tag` is a type local to the kernel.
template <class Tag>
CUWHEEL_PRIVATE inline Kernel kernel_of;

// Naming this counts a __shared__ declaration, whose variables are the members of `Layout`.
template <class Tag, class Layout>
CUWHEEL_PRIVATE inline const size_t counted = kernel_of<Tag>.static_shared += sizeof(Layout);

// A copy of the bytes, which need not be aligned.
template <class T>
struct Argument {
  alignas(T) unsigned char bytes[sizeof(T)] = {};
  explicit Argument(const void* from) {
    if (from) memcpy(bytes, from, sizeof bytes);
  }
  T& get() { return *std::launder(reinterpret_cast<T*>(bytes)); }
};

// A reference is passed as an address.
template <class T>
struct Argument<T&> : Argument<T*> {
  using Argument<T*>::Argument;
  T& get() { return *Argument<T*>::get(); }
};

// For free_aligned, and aligned for any type of that size.
inline void* duplicate(const void* object, size_t bytes) {
  void* const copy = allocate_aligned(bytes & -bytes, bytes);
  if (!copy) abort();
  return memcpy(copy, object, bytes);
}

// A kernel as the runtime's functions take it: by its name, or by its address as a void*.
class Entry {
 public:
  const void* address = nullptr;  // Null if it is known to be no kernel.
  size_t parameter_count = 0;
  const size_t* parameter_sizes = nullptr;

  template <class... Parameters>
  Entry(void (*kernel)(Parameters...))
      : address(reinterpret_cast<const void*>(kernel)),
        parameter_count(sizeof...(Parameters)),
        parameter_sizes(kSizes<Parameters...>),
        call_([](const void* erased, void** arguments) {
          unpack(reinterpret_cast<decltype(kernel)>(const_cast<void*>(erased)), arguments,
                 std::index_sequence_for<Parameters...>());
        }) {}
  Entry(const void* erased);

  // It runs as the pending Launch says. With no arguments, it gets zeros.
  void call(void** arguments) const { call_(address, arguments); }

 private:
  template <class... Parameters>
  static constexpr size_t kSizes[] = {sizeof(Argument<Parameters>)..., 0};

  template <class... Parameters, size_t... I>
  static void unpack(void (*kernel)(Parameters...), [[maybe_unused]] void** arguments,
                     std::index_sequence<I...>) {
    kernel(Argument<Parameters>(arguments ? arguments[I] : nullptr).get()...);
  }

  void (*call_)(const void*, void**) = nullptr;
};

struct Registration {
  static inline const Registration* last = nullptr;
  Entry entry;
  const Registration* earlier;

  explicit Registration(Entry kernel) : entry(kernel), earlier(std::exchange(last, this)) {}
};

// Each kernel's body names this for itself.
template <class Signature, Signature* Function>
CUWHEEL_PRIVATE inline const Registration registered CUWHEEL_EARLY{Function};

inline Entry::Entry(const void* erased) {
  const Registration* each = Registration::last;
  while (each && each->entry.address != erased) each = each->earlier;
  if (each) *this = each->entry;
}

}  // namespace cuwheel CUWHEEL_PRIVATE

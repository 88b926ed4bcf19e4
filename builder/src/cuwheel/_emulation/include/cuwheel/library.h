// The table of kernels that a library from `cuwheel emulate` exports.
#pragma once

#include "launch.h"

struct cuwheel_kernel {
  const char* name;
  size_t parameter_count;
  const size_t* parameter_sizes;
  const char* (*launch)(const unsigned grid[3], const unsigned block[3], size_t shared_bytes,
                        void** arguments);
};

namespace cuwheel CUWHEEL_PRIVATE {

// The rewriter defines one after each kernel.
struct Listed {
  cuwheel_kernel kernel;
  Listed* next = nullptr;
  static inline Listed* first = nullptr;
  static inline Listed** end = &first;

  explicit Listed(cuwheel_kernel entry) : kernel(entry) {
    *end = this;
    end = &next;
  }
};

inline thread_local Fault reported;

template <auto Function, class... Parameters>
cuwheel_kernel entry(const char* name, void (*)(Parameters...)) {
  static constexpr size_t sizes[] = {sizeof(Argument<Parameters>)..., 0};
  return {name, sizeof...(Parameters), sizes,
          [](const unsigned* grid, const unsigned* block, size_t shared_bytes,
             void** arguments) -> const char* {
            if (!arguments && sizeof...(Parameters)) return "the kernel's arguments are missing";
            Launch launch({grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]},
                          shared_bytes);
            launch.fault = new (&reported) Fault;
            Entry(Function).call(arguments);
            return reported.code ? reported.text : nullptr;
          }};
}

// `Signature::of` is declared like the kernel, and so picks it from its overloads.
template <class Signature, decltype(&Signature::of) Function>
cuwheel_kernel entry(const char* name) {
  return entry<Function>(name, Function);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

extern "C" __attribute__((visibility("default"))) const cuwheel_kernel* cuwheel_kernel_at(
    size_t index) {
  const cuwheel::Listed* listed = cuwheel::Listed::first;
  for (; listed && index; --index) listed = listed->next;
  return listed ? &listed->kernel : nullptr;
}

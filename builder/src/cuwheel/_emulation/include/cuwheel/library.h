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

struct Described {
  cuwheel_kernel kernel;
  const char* parameter_types;
};

// The rewriter defines one after each kernel.
struct Listed : Described {
  Listed* next = nullptr;
  static inline Listed* first = nullptr;
  static inline Listed** end = &first;

  explicit Listed(Described entry) : Described(entry) {
    *end = this;
    end = &next;
  }

  static const Listed* at(size_t index) {
    const Listed* listed = first;
    for (; listed && index; --index) listed = listed->next;
    return listed;
  }
};

// From the compiler's "... [with Function = void (*)(int, float*)]" to "(int, float*)".
template <class Function>
const char* spelled() {
  static char text[sizeof __PRETTY_FUNCTION__];
  __builtin_memcpy(text, __PRETTY_FUNCTION__, sizeof text - 2);
  return __builtin_strstr(text, "(*)") + 3;
}

inline thread_local Fault reported;

template <auto Function, class... Parameters>
Described entry(const char* name, void (*)(Parameters...)) {
  static constexpr size_t sizes[] = {sizeof(Argument<Parameters>)..., 0};
  const cuwheel_kernel kernel{name, sizeof...(Parameters), sizes,
                              [](const unsigned* grid, const unsigned* block, size_t shared_bytes,
                                 void** arguments) -> const char* {
                                if (!arguments && sizeof...(Parameters))
                                  return "the kernel's arguments are missing";
                                Launch launch({grid[0], grid[1], grid[2]},
                                              {block[0], block[1], block[2]}, shared_bytes);
                                launch.fault = new (&reported) Fault;
                                Entry(Function).call(arguments);
                                return reported.code ? reported.text : nullptr;
                              }};
  return {kernel, spelled<void (*)(Parameters...)>()};
}

// `Signature::of` is declared like the kernel, and so picks it from its overloads.
template <class Signature, decltype(&Signature::of) Function>
Described entry(const char* name) {
  return entry<Function>(name, Function);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

extern "C" __attribute__((visibility("default"))) const cuwheel_kernel* cuwheel_kernel_at(
    size_t index) {
  const cuwheel::Listed* listed = cuwheel::Listed::at(index);
  return listed ? &listed->kernel : nullptr;
}

extern "C" __attribute__((visibility("default"))) const char* cuwheel_parameter_types_at(
    size_t index) {
  const cuwheel::Listed* listed = cuwheel::Listed::at(index);
  return listed ? listed->parameter_types : nullptr;
}

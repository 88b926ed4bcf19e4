#include "core/runtime/past_cache.h"

#include <cstdint>
#include <cstring>

#include "cpu/runtime/compiler.h"

#ifdef CK_X86_KERNELS
#include <emmintrin.h>
#endif

namespace ck {

void copy_past_cache(void* to, const void* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef CK_X86_KERNELS
  constexpr std::size_t kStep = sizeof(__m128i);
  if (reinterpret_cast<std::uintptr_t>(to) % kStep == 0) {
    for (; done + kStep <= bytes; done += kStep) {
      _mm_stream_si128(static_cast<__m128i*>(to) + done / kStep,
                       _mm_loadu_si128(static_cast<const __m128i*>(from) + done / kStep));
    }
    _mm_sfence();
  }
#endif
  std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, bytes - done);
}

}  // namespace ck

// The C interface of barriers in shared memory.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"

using __mbarrier_t = uint64_t;
using __mbarrier_token_t = uint64_t;

constexpr uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }

inline void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  *barrier = cuwheel::mbarrier::initial(count);
}
inline void __mbarrier_inval(__mbarrier_t* barrier) { *barrier = 0; }

inline __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier, CUWHEEL_SITE) {
  return cuwheel::mbarrier::arrive(*barrier, 1, false, site);
}
inline __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier, CUWHEEL_SITE) {
  return cuwheel::mbarrier::arrive(*barrier, 1, true, site);
}
inline bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token, CUWHEEL_SITE) {
  return cuwheel::mbarrier::has_ended(*barrier, cuwheel::mbarrier::parity(token), site);
}

// L'Ecuyer's MRG32k3a: the difference of two linear recurrences of order three.
#pragma once

#include "../../cuda_runtime.h"

struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
using curandStateMRG32k3a_t = curandStateMRG32k3a;

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

// The next term is (Newest * s[2] + Middle * s[1] - Oldest * s[0]) modulo Modulus.
template <uint64_t Modulus, uint64_t Newest, uint64_t Middle, uint64_t Oldest>
class Recurrence {
 public:
  static constexpr uint64_t kModulus = Modulus;

  static void step(unsigned (&s)[3]) {
    const uint64_t next = (Newest * s[2] + Middle * s[1] + Oldest * (Modulus - s[0])) % Modulus;
    s[0] = s[1];
    s[1] = s[2];
    s[2] = unsigned(next);
  }

  // Takes `count` times 2^`power` steps.
  static void advance(unsigned (&s)[3], unsigned long long count, int power) {
    if (!count) return;
    static const Recurrence jumps;
    for (; count; count &= count - 1) jumps.apply(s, power + __builtin_ctzll(count));
  }

  static void seed(unsigned (&s)[3], uint64_t outer, uint64_t middle) {
    s[0] = s[2] = unsigned(12345 * outer % Modulus);
    s[1] = unsigned(12345 * middle % Modulus);
  }

 private:
  static constexpr int kPowers = 127 + 64;

  Recurrence() {
    for (int power = 0; power < kPowers; ++power) {
      for (int term = 0; term < 3; ++term) {
        auto& image = images_[power][term];
        image[term] = 1;
        if (power == 0) {
          step(image);
        } else {
          apply(image, power - 1);
          apply(image, power - 1);
        }
      }
    }
  }

  void apply(unsigned (&s)[3], int power) const {
    uint64_t sum[3] = {};
    for (int term = 0; term < 3; ++term) {
      for (int i = 0; i < 3; ++i) sum[i] += uint64_t(s[term]) * images_[power][term][i] % Modulus;
    }
    for (int i = 0; i < 3; ++i) s[i] = unsigned(sum[i] % Modulus);
  }

  unsigned images_[kPowers][3][3] = {};
};

using FirstRecurrence = Recurrence<4294967087, 0, 1403580, 810728>;
using SecondRecurrence = Recurrence<4294944443, 527612, 0, 1370589>;

inline void advance(curandStateMRG32k3a* state, unsigned long long count, int power) {
  FirstRecurrence::advance(state->s1, count, power);
  SecondRecurrence::advance(state->s2, count, power);
}

// From 1 to the first modulus.
inline double next_difference(curandStateMRG32k3a* state) {
  FirstRecurrence::step(state->s1);
  SecondRecurrence::step(state->s2);
  const double difference = double(state->s1[2]) - state->s2[2];
  return difference > 0 ? difference : difference + FirstRecurrence::kModulus;
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE

inline unsigned curand(curandStateMRG32k3a* state) {
  return unsigned(cuwheel::rng::next_difference(state) * 1.000000048662);
}

inline void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  cuwheel::rng::advance(state, count, 0);
}
inline void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  cuwheel::rng::advance(state, count, 76);
}
inline void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  cuwheel::rng::advance(state, count, 127);
}

inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                        unsigned long long offset, curandStateMRG32k3a* state) {
  const unsigned low = seed ? unsigned(seed) ^ 0x55555555 : 1;
  const unsigned high = seed ? unsigned(seed >> 32) ^ 0xaaaaaaaa : 1;
  *state = {};
  cuwheel::rng::FirstRecurrence::seed(state->s1, low, high);
  cuwheel::rng::SecondRecurrence::seed(state->s2, high, low);
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

// Marsaglia's XORWOW, cuRAND's default generator: a shift register of 160 bits, plus a counter.
#pragma once

#include "../../cuda_runtime.h"

struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
using curandStateXORWOW_t = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandState = curandStateXORWOW;

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

constexpr unsigned kWeylStep = 362437;

inline void shift(unsigned (&v)[5]) {
  const unsigned oldest = v[0] ^ v[0] >> 2, newest = v[4];
  for (int i = 0; i < 4; ++i) v[i] = v[i + 1];
  v[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

// A step is linear in the register's bits, so any number of steps is one matrix over GF(2).
class XorwowJumps {
 public:
  static constexpr int kSubsequence = 67;  // Subsequences are two to this power apart.

  // Takes `count` times 2^`power` steps.
  static void advance(unsigned (&v)[5], unsigned long long count, int power) {
    if (!count) return;
    static const XorwowJumps jumps;
    for (; count; count &= count - 1) jumps.apply(v, power + __builtin_ctzll(count));
  }

 private:
  XorwowJumps() {
    for (int power = 0; power < kSubsequence + 64; ++power) {
      for (int bit = 0; bit < 160; ++bit) {
        unsigned image[5] = {};
        image[bit / 32] = 1u << bit % 32;
        if (power == 0) {
          shift(image);
        } else {
          apply(image, power - 1);
          apply(image, power - 1);
        }
        auto& digits = images_[power][bit / 4];
        for (int top = 1 << bit % 4, lower = 0; lower < top; ++lower) {
          for (int i = 0; i < 5; ++i) digits[top + lower][i] = digits[lower][i] ^ image[i];
        }
      }
    }
  }

  void apply(unsigned (&v)[5], int power) const {
    unsigned sum[5] = {};
    for (int place = 0; place < 40; ++place) {
      const unsigned* image = images_[power][place][v[place / 8] >> place % 8 * 4 & 15];
#pragma GCC unroll 5
      for (int i = 0; i < 5; ++i) sum[i] ^= image[i];
    }
    memcpy(v, sum, sizeof sum);
  }

  // By power, what becomes of each value of each hexadecimal digit of the register.
  unsigned images_[kSubsequence + 64][40][16][5] = {};
};

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE

inline unsigned curand(curandStateXORWOW* state) {
  cuwheel::rng::shift(state->v);
  state->d += cuwheel::rng::kWeylStep;
  return state->v[4] + state->d;
}

inline void skipahead(unsigned long long count, curandStateXORWOW* state) {
  cuwheel::rng::XorwowJumps::advance(state->v, count, 0);
  state->d += cuwheel::rng::kWeylStep * unsigned(count);
}

inline void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  using Jumps = cuwheel::rng::XorwowJumps;
  Jumps::advance(state->v, count, Jumps::kSubsequence);
}

CUWHEEL_PRIVATE inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                                        unsigned long long offset, curandStateXORWOW* state) {
  // A core runs neighbouring threads in turn, and their states are usually one jump apart.
  static thread_local struct {
    unsigned long long seed, subsequence = ~0ull, offset;
    curandStateXORWOW state;
  } last{};
  if (seed == last.seed && offset == last.offset && subsequence > last.subsequence) {
    skipahead_sequence(subsequence - last.subsequence, &last.state);
  } else {
    const unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49);
    const unsigned high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefdd);
    const unsigned counter = 6615241 + low + high;
    last.state = {
        counter,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        0,
        0,
        0,
        0};
    skipahead_sequence(subsequence, &last.state);
    skipahead(offset, &last.state);
  }
  last.seed = seed;
  last.subsequence = subsequence;
  last.offset = offset;
  *state = last.state;
}

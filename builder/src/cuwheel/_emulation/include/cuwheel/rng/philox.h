// Philox4x32-10, of Salmon and others: each value of a 128-bit counter is enciphered to four words.
#pragma once

#include "../../cuda_runtime.h"

struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  // How many words of `output` are spent.
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;

inline uint4 curand_Philox4x32_10(uint4 words, uint2 key) {
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    const uint64_t a = uint64_t(0xd2511f53) * words.x, b = uint64_t(0xcd9e8d57) * words.z;
    words = {unsigned(b >> 32) ^ words.y ^ key.x, unsigned(b), unsigned(a >> 32) ^ words.w ^ key.y,
             unsigned(a)};
  }
  return words;
}

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

inline void count_up(curandStatePhilox4_32_10* state, uint64_t blocks, uint64_t subsequences) {
  uint4& counter = state->ctr;
  const uint64_t low = (uint64_t(counter.y) << 32 | counter.x) + blocks;
  const uint64_t high = (uint64_t(counter.w) << 32 | counter.z) + subsequences + (low < blocks);
  counter = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
  state->output = curand_Philox4x32_10(counter, state->key);
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE

inline unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned words[] = {state->output.x, state->output.y, state->output.z, state->output.w};
  const unsigned word = words[state->STATE % 4];
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) cuwheel::rng::count_up(state, 1, 0);
  return word;
}

inline uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

inline void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned spent = state->STATE + unsigned(count % 4);
  state->STATE = spent % 4;
  cuwheel::rng::count_up(state, count / 4 + spent / 4, 0);
}

inline void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  cuwheel::rng::count_up(state, 0, count);
}

inline void curand_init(unsigned long long seed, unsigned long long subsequence,
                        unsigned long long offset, curandStatePhilox4_32_10* state) {
  *state = {};
  state->key = {unsigned(seed), unsigned(seed >> 32)};
  state->STATE = unsigned(offset % 4);
  cuwheel::rng::count_up(state, offset / 4, subsequence);
}

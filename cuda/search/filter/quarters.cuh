// A span's best score can carry a note in its lowest 8 bits: which quarter of the span holds it,
// and by how much it leads the others. Most spans then have only that quarter scored again.
#pragma once

#include "cuda/runtime/launch.cuh"

namespace ck::cuda::quarters {

constexpr unsigned kCount = 4, kRows = 8, kAll = (1 << kCount) - 1;

// The most that a note changes a score, as a share of it, with room for rounding the lead.
constexpr float kError = 0x1p-14f;

// A lead is its float's highest bits, counted from those of the score: 4 steps to a power of 2.
constexpr int kDropped = 21, kStepsBelow = 56, kLastStep = 63;

// A quarter has the rows whose products one lane gets.
__device__ inline unsigned row(unsigned quarter, unsigned index) {
  return index / 2 * 8 + quarter * 2 + index % 2;
}

__device__ inline int step_of(float value) { return same_bits<int>(fabsf(value)) >> kDropped; }

__device__ inline float with_note(float best, float second, unsigned quarter) {
  const int lead = min(max(step_of(best - second) - step_of(best) + kStepsBelow, 0), kLastStep);
  const unsigned bits = (same_bits<unsigned>(best) & ~0xffu) | lead * kCount | quarter;
  return best == -INFINITY ? best : same_bits<float>(bits);
}

// A bit for each quarter that may reach the threshold.
__device__ inline unsigned reaching(float noted, float threshold) {
  const unsigned note = same_bits<unsigned>(noted) & 0xff;
  const int lead = static_cast<int>(note / kCount);
  if (lead == 0) return kAll;
  const float least = same_bits<float>((step_of(noted) + lead - kStepsBelow) << kDropped);
  return noted - least < threshold ? 1u << note % kCount : kAll;
}

}  // namespace ck::cuda::quarters

// Poisson numbers, by the method that cuRAND's device functions choose for each mean.
#pragma once

#include "distributions.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace rng {

template <class State>
unsigned poisson_by_product(State* state, float mean) {
  unsigned count = 0;
  for (float product = ::expf(mean); (product *= uniform(state)) > 1;) ++count;
  return count;
}

// The proposals come from a squared logistic curve that is fitted to the distribution function.
template <class State>
unsigned poisson_by_rejection(State* state, float mean) {
  // A GPU has these two only in base 2, and the roundings decide which proposals pass.
  const auto exponential = [](float x) { return ::exp2f(float(x * M_LOG2E)); };
  const auto logarithm = [](float x) { return float(::log2f(x) * M_LN2); };
  const auto inverse_root = [](float x) { return float(1 / ::sqrt(double(x))); };
  const float slope = ::fmaf(1.43248035f, inverse_root(mean - 0.124009793f), 0.000253610749f);
  const float bias = ::fmaf(0.210967349f, inverse_root(mean - 1.97381164f), 0.942017341f);
  const auto below = [&](float x) {
    const float root = 1 + exponential(::fmaf(slope, mean - x, -bias));
    return 1 / (root * root);
  };
  while (true) {
    const float logit = bias + logarithm(inverse_root(uniform(state)) - 1);
    const float count = ::floorf(::fmaf(-logit, 1 / slope, mean));
    const float envelope = (below(count + 1) - below(count)) * 1.3f;
    const float height = uniform(state) * envelope;
    if (!(envelope >= 1e-20) || count < 0) continue;
#ifdef _WIN32
    const float log_factorial = float(::lgamma(count + 1.0));
#else
    int sign;  // Plain lgamma writes this to a global, from every core.
    const float log_factorial = float(::lgamma_r(count + 1.0, &sign));
#endif
    if (height < exponential(::fmaf(count, logarithm(mean), -mean) - log_factorial)) {
      return unsigned(count);
    }
  }
}

// The factor exp(-mean) would underflow, so it is applied in parts.
inline unsigned poisson_quantile(double probability, double mean) {
  unsigned count = 0;
  double term = 1, sum = 1;
  for (double left = mean; left > 0; left -= 500) {
    const double factor = ::exp(-::fmin(left, 500.0));
    term *= factor;
    sum *= factor;
    while (probability > sum && term > 0) sum += term *= mean / ++count;
  }
  return count;
}

inline unsigned poisson_from_normal(double normal, double mean) {
  return unsigned(::sqrt(mean) * normal + mean + 0.5);
}

template <class State>
unsigned poisson(State* state, double mean) {
  if constexpr (is_pseudo<State>) {
    if (mean < 64) return poisson_by_product(state, float(mean));
    if (mean <= 4000) return poisson_by_rejection(state, float(mean));
  } else if (mean < 1000) {
    const auto word = curand(state);
    return poisson_quantile(unit_double(word) - (sizeof word == 4 ? 0x1p-33 : 0x1p-55), mean);
  }
  return poisson_from_normal(draw(state, Normal<double>{}), mean);
}

}  // namespace rng
}  // namespace cuwheel CUWHEEL_PRIVATE

#include "core/search/training.h"

#include <algorithm>
#include <numeric>

#include "core/array/copy.h"
#include "core/runtime/interrupt.h"
#include "core/runtime/nvtx.h"
#include "core/runtime/thread_pool.h"

namespace ck {
namespace {

constexpr Index kMaxSample = 256 * kCentroids;
constexpr Index kRun = 16;  // Rows that are taken together, which keeps copies from a GPU few.

// The standard fixes this generator's numbers, but not what its distributions make of them.
Index below(std::mt19937_64& random, Index end) { return static_cast<Index>(random() % end); }

// All the rows, or one run at a random place in each equal share of them.
Array sample_of(const Array& vectors, std::mt19937_64& random) {
  const Index count = vectors.shape[0], runs = kMaxSample / kRun;
  if (count <= kMaxSample) return vectors;
  const Array sample = empty(cpu::backend(), {kMaxSample, vectors.shape[1]}, DType::float32);
  for (Index run = 0; run < runs; ++run) {
    const Index begin = count * run / runs, end = count * (run + 1) / runs;
    copy_into(slice(sample, 0, run * kRun, kRun),
              slice(vectors, 0, begin + below(random, end - begin - kRun + 1), kRun));
  }
  return sample;
}

}  // namespace

Training::Training(Backend& backend, const Array& vectors, Metric metric, size_t subspaces,
                   std::uint64_t seed)
    : subspaces_{static_cast<size_t>(vectors.shape[1]), subspaces},
      store_(backend.make_code_store(Score::squared_l2, subspaces_)),
      codebook_(subspaces_.dim * kCentroids) {
  const Staging how{metric == Metric::cosine, DType::float32,
                    RowFormat(subspaces_.dim, DType::float32).width};
  for_each_batch(vectors, backend, how, "vectors", [](size_t, const Array&) {});
  std::mt19937_64 random(seed);
  const Array chosen = sample_of(vectors, random);
  const Index count = chosen.shape[0];
  sample_ = empty(cpu::backend(), {count, static_cast<Index>(how.width)}, how.dtype);
  for_each_batch(chosen, backend, how, "vectors", [&](size_t first, const Array& batch) {
    copy_into(slice(sample_, 0, first, batch.shape[0]), batch);
  });

  // Centroids start at distinct points, and repeat if there are too few.
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index c = 0; c < static_cast<Index>(kCentroids); ++c) {
    if (c < count) std::swap(order[c], order[c + below(random, count - c)]);
    const float* const point = matrix_of<const float>(sample_).row(order[c % count]);
    for (size_t j = 0; j < subspaces_.dim; ++j) codebook_[j * kCentroids + c] = point[j];
  }
}

bool Training::step() {
  const NvtxRange range("cukernels.train");
  const Rows points = matrix_of<const float>(sample_);
  std::vector<std::uint8_t> codes(points.rows * subspaces_.code_bytes());
  store_->set_codebook(codebook_.data());
  const size_t batch = batch_rows(points.cols);
  for (size_t first = 0; first < points.rows; first += batch) {
    check_interrupt();
    store_->encode(points.row_slice(first, batch), &codes[first * subspaces_.code_bytes()]);
  }
  if (codes == codes_) return false;
  codes_.swap(codes);
  parallel_for(subspaces_.count, [&](size_t subspace) { move_centroids(subspace); });
  return true;
}

void Training::move_centroids(size_t subspace) {
  const Rows points = matrix_of<const float>(sample_);
  const size_t start = subspaces_.start(subspace), length = subspaces_.start(subspace + 1) - start;
  float* const centroids = &codebook_[start * kCentroids];
  const auto centroid_of = [&](size_t i) { return codes_[i * subspaces_.code_bytes() + subspace]; };

  std::vector<double> sums(kCentroids * length);
  size_t members[kCentroids] = {};
  for (size_t i = 0; i < points.rows; ++i) {
    const size_t c = centroid_of(i);
    ++members[c];
    for (size_t j = 0; j < length; ++j) sums[c * length + j] += points.row(i)[start + j];
  }
  std::vector<size_t> unused;
  for (size_t c = 0; c < kCentroids; ++c) {
    if (members[c] == 0) unused.push_back(c);
    for (size_t j = 0; j < length && members[c] > 0; ++j) {
      centroids[j * kCentroids + c] = static_cast<float>(sums[c * length + j] / members[c]);
    }
  }
  if (unused.empty()) return;

  // A centroid with no points goes to the worst-served point of another, worst first.
  std::vector<std::pair<double, size_t>> worst(kCentroids);
  for (size_t i = 0; i < points.rows; ++i) {
    double error = 0;
    for (size_t j = 0; j < length; ++j) {
      const double gap =
          double{points.row(i)[start + j]} - centroids[j * kCentroids + centroid_of(i)];
      error += gap * gap;
    }
    worst[centroid_of(i)] = std::max(worst[centroid_of(i)], {error, i});
  }
  std::sort(worst.rbegin(), worst.rend());
  for (size_t u = 0; u < unused.size() && worst[u].first > 0; ++u) {
    for (size_t j = 0; j < length; ++j) {
      centroids[j * kCentroids + unused[u]] = points.row(worst[u].second)[start + j];
    }
  }
}

}  // namespace ck

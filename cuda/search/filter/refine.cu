#include "cuda/search/filter/refine.cuh"

#include <cfloat>

#include "cuda/search/block_top_k.cuh"
#include "cuda/search/filter/quarters.cuh"
#include "cuda/search/norms.cuh"
#include "cuda/search/rescore.cuh"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = BlockTopK::kThreads, kWarps = kThreads / kWarp;
constexpr unsigned kSets = 4;
static_assert(kSets * kThreads >= kMaxSelect);

// The most that a coarse score differs from a float32 one. It covers rounding to float16, and
// adding up `width` terms twice, perhaps by truncation.
__device__ float error_of(const Refinement& work, float length) {
  if (!(length > kShortest)) return INFINITY;
  const float terms = work.pass.queries.width + 64, longest = work.longest;
  const float rounding = work.pass.rows.format.dtype == DType::float16 ? 0x1p-11f : 0x1p-10f;
  const float of_dot = (rounding + terms * 0x1p-21f) * length * longest;
  const float of_note = work.has_notes ? quarters::kError : 0;
  if (work.pass.kind == Score::dot) return of_dot + of_note * length * longest;
  return 2 * of_dot + (terms * 0x1p-22f + of_note) * (length + longest) * (length + longest);
}

// One query's coarse scores. Neighbouring spans go to different threads, so that the best are
// spread among them even where the rows are sorted.
struct Spans {
  static constexpr unsigned kBatch = 32;

  const float* scores;
  unsigned count;

  // Of the thread's i-th span from `first` on.
  __device__ float score(unsigned first, unsigned i) const {
    return i * kThreads < count - first ? __ldg(scores + first + i * kThreads) : -INFINITY;
  }

  // The best of each of kSets sets of the thread's spans.
  __device__ void find_best(float (&sets)[kSets]) const {
    for (float& best : sets) best = -INFINITY;
    for (unsigned first = threadIdx.x; first < count; first += kBatch * kThreads) {
#pragma unroll
      for (unsigned i = 0; i < kBatch; ++i) {
        sets[i % kSets] = fmaxf(sets[i % kSets], score(first, i));
      }
    }
  }

  // Calls use(span) for those of the thread's spans that reach `least`, which is finite.
  template <class Use>
  __device__ void for_each_reaching(float least, const Use& use) const {
    for (unsigned first = threadIdx.x; first < count; first += kBatch * kThreads) {
      unsigned reaching = 0;
#pragma unroll
      for (unsigned i = 0; i < kBatch; ++i) reaching |= (score(first, i) >= least) << i;
      for (; reaching != 0; reaching &= reaching - 1) use(first + (__ffs(reaching) - 1) * kThreads);
    }
  }
};

// Nearly the highest score that k of the block's reach, found bit by bit. For a small k, only each
// thread's `best` is counted.
__device__ float kth_best(const float (&sets)[kSets], float best, unsigned k) {
  constexpr unsigned kLastBit = 1 << 8;
  const auto cost = [](float score) {
    return static_cast<unsigned>(make_key(Score::dot, score, 0) >> 32);
  };
  unsigned bound = ~0u;
#pragma unroll 1
  for (unsigned bit = kSignBit; bit >= kLastBit; bit /= 2) {
    unsigned reaching = 0;
    if (k <= kThreads / 4) {
      reaching = __syncthreads_count(cost(best) <= bound - bit);
    } else {
#pragma unroll
      for (const float score : sets) reaching += __syncthreads_count(cost(score) <= bound - bit);
    }
    if (reaching >= k) bound -= bit;
  }
  return fmaxf(key_score(Score::dot, Key{bound} << 32), -INFINITY);  // Not NaN.
}

// The spans that a block scores again. The low bits of an entry say which quarters count.
struct SpanList {
  unsigned entries[kMaxSpans];
  unsigned count;

  // The blocks of a query share out the quarters.
  __device__ void add(unsigned span, unsigned wanted) {
    for (unsigned quarter = 0; quarter < quarters::kCount; ++quarter) {
      if ((span * quarters::kCount + quarter) % gridDim.x != blockIdx.x) wanted &= ~(1u << quarter);
    }
    if (wanted == 0) return;
    const unsigned slot = atomicAdd(&count, 1);
    if (slot < kMaxSpans) entries[slot] = span << quarters::kCount | wanted;
  }

  // A row of a quarter, or none. Every span's first quarter comes before any second one, which few
  // spans have.
  __device__ size_t row(unsigned item, unsigned index) const {
    const unsigned entry = entries[item % count];
    unsigned wanted = entry & quarters::kAll;
    for (unsigned earlier = item / count; earlier > 0; --earlier) wanted &= wanted - 1;
    if (wanted == 0) return kMaxRows;
    return size_t{entry >> quarters::kCount} * kSpan + quarters::row(__ffs(wanted) - 1, index);
  }
};

// Scores the listed rows, and keeps those that beat `limit`. A warp takes a quarter at a time.
__device__ void score_listed(const Refinement& work, const SpanList& list, Key limit,
                             BlockTopK& top) {
  constexpr unsigned kRound = BlockTopK::kCapacity / 2 / quarters::kRows;
  const CoarsePass& pass = work.pass;
  const float* const query = work.queries.data + blockIdx.y * work.queries.cols;
  const unsigned items = list.count * quarters::kCount, lane = threadIdx.x % kWarp;
  for (unsigned first = 0; first < items; first += kRound) {
    bool is_full = false;
    for (unsigned at = first + threadIdx.x / kWarp; at < min(items, first + kRound); at += kWarps) {
      const size_t row = list.row(at, lane % quarters::kRows);
      const bool counts =
          lane < quarters::kRows && row < pass.rows.rows && (!pass.mask || pass.mask[row]);
      if (!__any_sync(kAllLanes, counts)) continue;
      const float score = score_rows<quarters::kRows>(pass.kind, query, pass.rows,
                                                      counts ? static_cast<unsigned>(row) : 0);
      const Key key = make_key(pass.kind, score, static_cast<unsigned>(work.first_row + row));
      if (counts && key < limit && key < top.threshold) is_full |= top.push(key);
    }
    if (__syncthreads_or(is_full)) top.cut(static_cast<unsigned>(work.lists.k));
  }
}

__global__ void __launch_bounds__(kThreads, 1) refine_kernel(const Refinement work) {
  __shared__ BlockTopK top;
  __shared__ SpanList list;
  const CoarsePass& pass = work.pass;
  const size_t query = blockIdx.y;
  const auto k = static_cast<unsigned>(work.lists.k);
  const float length = pass.queries.lengths[query];
  const Spans spans{pass.out + query * pass.spans, pass.spans};
  Key* const keys = work.lists.keys + (query * gridDim.x + blockIdx.x) * k;
  // Turns a coarse score into one of the metric, and back.
  const auto flip = [&](float score) {
    return pass.kind == Score::dot ? score : length * length - score;
  };
  if (threadIdx.x == 0) list.count = 0;
  top.start(work.first_row == 0 ? nullptr : keys, k);

  float sets[kSets];
  spans.find_best(sets);
  const float best = fmaxf(fmaxf(sets[0], sets[1]), fmaxf(sets[2], sets[3]));

  // k rows are known, each of which beats all of a span that is two errors below them.
  float known = kth_best(sets, best, k);
  if (top.threshold != kNoKey) known = fmaxf(known, flip(key_score(pass.kind, top.threshold)));
  const float floor = fmaxf(known - 2 * error_of(work, length), -FLT_MAX);
  if (best >= floor) {
    spans.for_each_reaching(floor, [&](unsigned span) {
      list.add(span,
               work.has_notes ? quarters::reaching(spans.scores[span], floor) : quarters::kAll);
    });
  }
  __syncthreads();

  if (list.count <= work.most_spans) {
    score_listed(work, list, make_key(pass.kind, flip(floor), ~0u), top);
  } else if (threadIdx.x == 0) {
    work.doubtful[query] = 1;
  }
  top.finish(keys, k);
}

}  // namespace

void launch_refine(const Refinement& work, cudaStream_t stream) {
  const dim3 blocks(static_cast<unsigned>(work.lists.slices),
                    static_cast<unsigned>(work.lists.queries));
  refine_kernel<<<blocks, kThreads, 0, stream>>>(work);
  check(cudaGetLastError(), "launch the kernel that scores spans again");
}

}  // namespace ck::cuda

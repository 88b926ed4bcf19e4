// Short runs are summed in the elements' own precision, because double is slow on most GPUs, and
// their sums in double. There are no atomics, so the result is the same every time.
#include <algorithm>

#include "core/array/fold.h"
#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 256;
constexpr int kRun = 8;

// Neighbours in one sum, which one load brings.
template <class T>
struct alignas(16) Bunch {
  static constexpr int kCount = 16 / sizeof(T);
  T items[kCount];
};

template <class T>
__device__ Wide<T> sum_of(T item) {
  return cast<Wide<T>>(item);
}

template <class T>
__device__ Wide<T> sum_of(Bunch<T> bunch) {
  Wide<T> sum = 0;
#pragma unroll
  for (const T item : bunch.items) sum += sum_of(item);
  return sum;
}

// The middle axis is cut into parts, and a line is one part at one outer position. A block's
// threads are `width` columns x `team` threads that share a sum x as many lines as are left.
struct Plan {
  Reduction work;
  Index parts, part_length, bands;
  unsigned width, team;

  CK_HOST_DEVICE unsigned block_lines() const { return kThreads / width / team; }
  Index blocks() const { return pieces(work.outer * parts, block_lines()) * bands; }
  Index block_items() const { return std::max<Index>(part_length, 1) * width * block_lines(); }
};

// What one thread works on.
struct Seat {
  Index line, col;
  unsigned member;  // Of its team.
  bool exists;
};

__device__ Seat seat_in(const Plan& plan, Index block) {
  const unsigned member = threadIdx.x / plan.width % plan.team;
  const Index col = block % plan.bands * plan.width + threadIdx.x % plan.width;
  const Index line = block / plan.bands * plan.block_lines() + threadIdx.x / plan.width / plan.team;
  return {line, col, member, col < plan.work.inner && line < plan.work.outer * plan.parts};
}

// Writes an (outer, parts, inner) array. Unless it is told that four blocks will do, the compiler
// saves registers by waiting for each load before it starts the next.
template <class In, class Out>
__global__ void __launch_bounds__(kThreads, 4) sum_kernel(const Plan plan, Index first_block) {
  __shared__ double totals[kThreads];
  const Seat seat = seat_in(plan, first_block + blockIdx.x);
  const Index inner = plan.work.inner, col = seat.col, line = seat.line;
  const unsigned member = seat.member;
  const bool exists = seat.exists;

  double total = 0;
  if (exists) {
    const Index first = line % plan.parts * plan.part_length;
    const Index rest = plan.work.length - first;
    const auto length = static_cast<unsigned>(rest < plan.part_length ? rest : plan.part_length);
    const Index step = plan.team * inner;
    const In* in = static_cast<const In*>(plan.work.in) +
                   (line / plan.parts * plan.work.length + first + member) * inner + col;
#pragma unroll 1
    for (unsigned at = member; at < length; at += kRun * plan.team, in += kRun * step) {
      In run[kRun] = {};
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        if (at + i * plan.team < length) run[i] = in[i * step];
      }
      decltype(sum_of(In{})) sum = 0;
#pragma unroll
      for (int i = 0; i < kRun; ++i) sum += sum_of(run[i]);
      total += sum;
    }
  }

  for (unsigned gap = plan.team / 2; gap > 0; gap /= 2) {
    // Each round writes places that no round before it reads.
    if (member >= gap && member < 2 * gap) totals[threadIdx.x] = total;
    __syncthreads();
    if (member < gap) total += totals[threadIdx.x + gap * plan.width];
  }
  if (exists && member == 0) {
    static_cast<Out*>(plan.work.out)[line * inner + col] = cast<Out>(total / plan.work.divisor);
  }
}

// Extremes, and sums of integers, with the threads of sum_kernel. It reads the parts `from` an
// earlier launch, or else the input of `whole`. It writes parts `to` a later one, or else the
// result.
__global__ void __launch_bounds__(kThreads, 4)
    fold_kernel(const Plan plan, const Reduction whole, const Folded* from, Folded* to,
                Index first_block) {
  __shared__ Folded shared[kThreads];
  const Fold fold = whole.fold;
  const Seat seat = seat_in(plan, first_block + blockIdx.x);
  const Index inner = plan.work.inner, col = seat.col, line = seat.line;
  const unsigned member = seat.member;
  const bool exists = seat.exists;

  Folded mine = nothing_folded(fold);
  if (exists) {
    const Index first = line % plan.parts * plan.part_length, team = plan.team;
    const Index end =
        first + plan.part_length < plan.work.length ? first + plan.part_length : plan.work.length;
    const Index start = line / plan.parts * plan.work.length * inner + col;
    if (from) {
      for (Index at = member; at < end; at += team)
        mine = merge(fold, mine, from[start + at * inner]);
    } else {
      constexpr int kAtOnce = 4;
#pragma unroll 1
      for (Index at = first + member; at < end; at += kAtOnce * team) {
        // Past the end, the first is read again. Without branches, the loads are all in flight at
        // once.
        Index offsets[kAtOnce];
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i)
          offsets[i] = start + (at + i * team < end ? at + i * team : at) * inner;
        std::int64_t keys[kAtOnce] = {};
        with_type(whole.dtype, [&](auto type) {
          const auto* const in = static_cast<const decltype(type)*>(whole.in);
#pragma unroll
          for (int i = 0; i < kAtOnce; ++i) keys[i] = key_of(in[offsets[i]], fold);
        });
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          if (at + i * team < end) mine = merge(fold, mine, {keys[i], at + i * team});
        }
      }
    }
  }

  for (unsigned gap = plan.team / 2; gap > 0; gap /= 2) {
    if (member >= gap && member < 2 * gap) shared[threadIdx.x] = mine;
    __syncthreads();
    if (member < gap) mine = merge(fold, mine, shared[threadIdx.x + gap * plan.width]);
  }
  if (!exists || member != 0) return;
  if (to) {
    to[line * inner + col] = mine;
  } else {
    write_result(whole, line, col, mine);
  }
}

unsigned power_of_two_for(Index wanted, unsigned most) {
  unsigned power = 1;
  while (power < most && power < wanted) power *= 2;
  return power;
}

Plan plan_for(const Reduction& work, bool may_cut) {
  constexpr Index kBlocksWanted = 1024;  // Enough to fill a large GPU.
  constexpr Index kLeastRuns = 4, kMostRuns = 1024;
  Plan plan{work, 1, work.length, 0, power_of_two_for(work.inner, 32), 0};
  plan.bands = pieces(work.inner, plan.width);
  plan.team = power_of_two_for(pieces(work.length, kRun), kThreads / plan.width);
  const Index round = kRun * plan.team, runs = pieces(work.length, round);
  if (may_cut && runs > kLeastRuns) {
    const Index even = pieces(runs, pieces(kBlocksWanted, plan.blocks()));
    plan.part_length = round * std::clamp(even, kLeastRuns, kMostRuns);
    plan.parts = pieces(work.length, plan.part_length);
  }
  return plan;
}

template <class In, class Out>
void launch(const Plan& plan, cudaStream_t stream) {
  launch_in_runs(plan.blocks(), plan.block_items(), "launch a sum",
                 [&](Index first, unsigned blocks) {
                   sum_kernel<In, Out><<<blocks, kThreads, 0, stream>>>(plan, first);
                 });
}

template <class In, class T>
void sum(CudaGpu& gpu, const Reduction& work) {
  Plan first = plan_for(work, true);
  if (first.parts == 1) return launch<In, T>(first, gpu.stream());
  const StoragePtr partial =
      gpu.allocate(work.outer * first.parts * work.inner * sizeof(double), Memory::device);
  first.work.out = partial->data;
  first.work.divisor = 1;
  launch<In, double>(first, gpu.stream());
  Reduction second = work;
  second.in = partial->data;
  second.length = first.parts;
  launch<double, T>(plan_for(second, false), gpu.stream());
}

void fold(CudaGpu& gpu, const Reduction& work) {
  const cudaStream_t stream = gpu.stream();
  const auto pass = [&](const Plan& plan, const Folded* from, Folded* to) {
    launch_in_runs(plan.blocks(), plan.block_items(), "launch a reduction",
                   [&](Index first, unsigned blocks) {
                     fold_kernel<<<blocks, kThreads, 0, stream>>>(plan, work, from, to, first);
                   });
  };
  const Plan plan = plan_for(work, true);
  if (plan.parts == 1) return pass(plan, nullptr, nullptr);
  const StoragePtr partial =
      gpu.allocate(work.outer * plan.parts * work.inner * sizeof(Folded), Memory::device);
  auto* const parts = reinterpret_cast<Folded*>(partial->data);
  pass(plan, nullptr, parts);
  Reduction second = work;
  second.length = plan.parts;
  pass(plan_for(second, false), parts, nullptr);
}

}  // namespace

void CudaGpu::reduce(const Reduction& work) {
  const Scope scope(ordinal);
  if (!is_float_sum(work)) return fold(*this, work);
  with_float_type(work.dtype, [&](auto type) {
    using T = decltype(type);
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(work.in) % sizeof(Bunch<T>) == 0;
    if (work.inner > 1 || work.length % Bunch<T>::kCount != 0 || !is_aligned) {
      return sum<T, T>(*this, work);
    }
    Reduction bunches = work;
    bunches.length /= Bunch<T>::kCount;
    sum<Bunch<T>, T>(*this, bunches);
  });
}

}  // namespace ck::cuda

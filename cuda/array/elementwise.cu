// One operation on flat arrays has a kernel of its own. Everything else is interpreted, with each
// thread's slots in shared memory, which unlike registers can be indexed at run time.
#include <algorithm>

#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 128;
constexpr int kPackBytes = 16;
static_assert(kMaxSlots * kThreads * kPackBytes <= 48 << 10);

template <class T, int kCount>
struct alignas(sizeof(T) * kCount) Pack {
  T items[kCount];
};

template <class To, class From, int kCount>
__device__ Pack<To, kCount> cast_pack(Pack<From, kCount> from) {
  Pack<To, kCount> to;
#pragma unroll
  for (int i = 0; i < kCount; ++i) to.items[i] = cast<To>(from.items[i]);
  return to;
}

template <int kCount, class T>
__device__ Pack<T, kCount> repeat(T value) {
  Pack<T, kCount> pack;
#pragma unroll
  for (int i = 0; i < kCount; ++i) pack.items[i] = value;
  return pack;
}

template <class T, int kCount>
__device__ bool is_whole_pack(const T* data, Index left) {
  return left >= kCount && reinterpret_cast<std::uintptr_t>(data) % sizeof(Pack<T, kCount>) == 0;
}

// Past the `left` elements that there are, the first is read again.
template <int kCount, class T>
__device__ Pack<T, kCount> load(const T* from, Index step, Index left) {
  if (step == 1 && is_whole_pack<T, kCount>(from, left)) {
    return *reinterpret_cast<const Pack<T, kCount>*>(from);
  }
  Pack<T, kCount> pack;
#pragma unroll
  for (int i = 0; i < kCount; ++i) pack.items[i] = from[i < left ? i * step : 0];
  return pack;
}

template <class T, int kCount>
__device__ void store(T* to, Index left, Pack<T, kCount> pack) {
  if (is_whole_pack<T, kCount>(to, left)) {
    *reinterpret_cast<Pack<T, kCount>*>(to) = pack;
    return;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (i < left) to[i] = pack.items[i];
  }
}

template <class T, int kCount>
__device__ Pack<T, kCount> apply(Op op, Pack<T, kCount> a, Pack<T, kCount> b) {
  with_operation(op, [&](auto compute) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) a.items[i] = compute(a.items[i], b.items[i]);
  });
  return a;
}

// A flat array, or `constant` if there is none.
template <class T>
struct Operand {
  const T* data;
  T constant;
};

template <class T>
__global__ void __launch_bounds__(kThreads)
    single_kernel(Op op, Operand<T> a, Operand<T> b, T* out, Index count, Index first_block) {
  constexpr int kCount = kPackBytes / sizeof(T);
  const Index at = ((first_block + blockIdx.x) * kThreads + threadIdx.x) * kCount;
  if (at >= count) return;
  const auto x = a.data ? load<kCount>(a.data + at, 1, count - at) : repeat<kCount>(a.constant);
  const auto y = b.data ? load<kCount>(b.data + at, 1, count - at) : repeat<kCount>(b.constant);
  store(out + at, count - at,
        cast_pack<T>(apply(op, cast_pack<Wide<T>>(x), cast_pack<Wide<T>>(y))));
}

// A thread takes one pack from a row, where a row is the layout's last axis.
template <class T>
struct Job {
  static constexpr int kCount = kPackBytes / sizeof(Wide<T>);
  Index packs, row_packs;
  int input_count, length;
  T* out;
  const T* inputs[kMaxInputs];
  Instruction instructions[kMaxInstructions];
  Wide<T> constants[kMaxConstants];
  Layout<kMaxInputs> layout;
};

// With kFlat there is one row.
template <class T, bool kFlat>
__global__ void __launch_bounds__(kThreads) program_kernel(const Job<T> job, Index first_block) {
  constexpr int kCount = Job<T>::kCount;
  using Slot = Pack<Wide<T>, kCount>;
  extern __shared__ float4 shared[];
  Slot* const slots = reinterpret_cast<Slot*>(shared) + threadIdx.x;

  const Index pack = (first_block + blockIdx.x) * kThreads + threadIdx.x;
  if (pack >= job.packs) return;
  const int last = kFlat ? 0 : job.layout.rank - 1;
  const Index row = kFlat ? 0 : pack / job.row_packs;
  const Index col = (pack - row * job.row_packs) * kCount, left = job.layout.shape[last] - col;

  // Several loads are in flight before the first is needed.
  constexpr int kAtOnce = 4;
  static_assert(kMaxInputs % kAtOnce == 0);
#pragma unroll 1
  for (int first = 0; first < job.input_count; first += kAtOnce) {
    Pack<T, kCount> loaded[kAtOnce] = {};
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i >= job.input_count) break;
      const Index step = job.layout.strides[first + i][last];
      const Index offset = (kFlat ? 0 : job.layout.offset(first + i, last, row)) + col * step;
      loaded[i] = load<kCount>(job.inputs[first + i] + offset, step, left);
    }
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i < job.input_count)
        slots[(first + i) * kThreads] = cast_pack<Wide<T>>(loaded[i]);
    }
  }

  Slot value = {};
#pragma unroll 1
  for (int i = 0; i < job.length; ++i) {
    const Instruction step = job.instructions[i];
    const Slot a = step.a < kMaxSlots ? slots[step.a * kThreads]
                                      : repeat<kCount>(job.constants[step.a - kMaxSlots]);
    const Slot b = step.b < kMaxSlots ? slots[step.b * kThreads]
                                      : repeat<kCount>(job.constants[step.b - kMaxSlots]);
    value = apply(step.op, a, b);
    slots[step.to * kThreads] = value;
  }
  store(job.out + row * job.layout.shape[last] + col, left, cast_pack<T>(value));
}

constexpr char kAction[] = "launch an elementwise kernel";

template <class T>
void launch_single(const Elementwise& work, cudaStream_t stream) {
  const Instruction step = work.program.instructions[0];
  const auto operand = [&](int index) -> Operand<T> {
    if (index < kMaxSlots) return {static_cast<const T*>(work.inputs[index]), {}};
    return {nullptr, cast<T>(work.program.constants[index - kMaxSlots])};
  };
  const Operand<T> a = operand(step.a), b = operand(step.b);
  const Index count = work.layout.shape[0], items = kThreads * kPackBytes / sizeof(T);
  launch_in_runs(pieces(count, items), items, kAction, [&](Index first, unsigned blocks) {
    single_kernel<<<blocks, kThreads, 0, stream>>>(step.op, a, b, static_cast<T*>(work.out), count,
                                                   first);
  });
}

template <class T>
void launch_program(const Elementwise& work, cudaStream_t stream) {
  const Program& program = work.program;
  Job<T> job{};
  job.layout = work.layout;
  const int last = job.layout.rank - 1;
  job.row_packs = pieces(job.layout.shape[last], Job<T>::kCount);
  job.packs = job.layout.count(last) * job.row_packs;
  job.input_count = work.input_count;
  job.length = program.length;
  job.out = static_cast<T*>(work.out);
  for (int i = 0; i < work.input_count; ++i) job.inputs[i] = static_cast<const T*>(work.inputs[i]);
  for (int i = 0; i < program.constant_count; ++i) job.constants[i] = program.constant<T>(i);
  int slots = work.input_count;
  for (int i = 0; i < program.length; ++i) {
    job.instructions[i] = program.instructions[i];
    slots = std::max(slots, program.instructions[i].to + 1);
  }

  const size_t shared = slots * kThreads * kPackBytes;
  const Index items = kThreads * Job<T>::kCount * pieces(work.input_count + program.length, 8);
  launch_in_runs(pieces(job.packs, kThreads), items, kAction, [&](Index first, unsigned blocks) {
    if (last == 0) {
      program_kernel<T, true><<<blocks, kThreads, shared, stream>>>(job, first);
    } else {
      program_kernel<T, false><<<blocks, kThreads, shared, stream>>>(job, first);
    }
  });
}

}  // namespace

void CudaGpu::evaluate(const Elementwise& work) {
  const Scope scope(ordinal);
  bool single = work.program.length == 1 && work.layout.rank == 1;
  for (int i = 0; i < work.input_count; ++i) single &= work.layout.strides[i][0] == 1;
  with_float_type(work.dtype, [&](auto type) {
    using T = decltype(type);
    single ? launch_single<T>(work, stream()) : launch_program<T>(work, stream());
  });
}

}  // namespace ck::cuda

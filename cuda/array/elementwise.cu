// One operation on flat arrays has a kernel of its own. Everything else is interpreted, with each
// thread's slots in shared memory, which unlike registers can be indexed at run time. Plain
// arithmetic is interpreted apart, so that it does not pay for the registers of pow and the like.
#include <algorithm>

#include "core/array/functions.h"
#include "cuda/array/pack.cuh"
#include "cuda/runtime/backend.h"

namespace ck::cuda {
namespace {

constexpr unsigned kThreads = 128;
constexpr int kPackBytes = 16;
static_assert(kMaxSlots * kThreads * kPackBytes <= 48 << 10);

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
  Wide<T> constant;
};

template <class T>
__global__ void __launch_bounds__(kThreads)
    single_kernel(Op op, Operand<T> a, Operand<T> b, T* out, Index count, Index first_block) {
  constexpr int kCount = kPackBytes / sizeof(T);
  const Index at = ((first_block + blockIdx.x) * kThreads + threadIdx.x) * kCount;
  if (at >= count) return;
  Pack<T, kCount> x = {}, y = {};
  if (a.data) x = load<kCount>(a.data + at, 1, count - at);
  if (b.data) y = load<kCount>(b.data + at, 1, count - at);
  const auto wide_x = a.data ? cast_pack<Wide<T>>(x) : repeat<kCount>(a.constant);
  const auto wide_y = b.data ? cast_pack<Wide<T>>(y) : repeat<kCount>(b.constant);
  store(out + at, count - at, cast_pack<T>(apply(op, wide_x, wide_y)));
}

// A thread takes one pack from a row, where a row is the layout's last axis.
template <class T>
struct Job {
  static constexpr int kCount = kPackBytes / sizeof(Wide<T>);
  Index packs, row_packs;
  int input_count, length;
  void* out;
  const void* inputs[kMaxInputs];
  Instruction instructions[kMaxInstructions];
  Wide<T> constants[kMaxConstants];
  Layout<kMaxInputs> layout;
  DType out_type, input_types[kMaxInputs];
};

// Returns the last instruction's result. compute(op, a, b) gives that of one.
template <class T, class Slot, class Compute>
__device__ Slot interpret(const Job<T>& job, Slot* slots, const Compute& compute) {
  constexpr int kCount = Job<T>::kCount;
  Slot value = {};
#pragma unroll 1
  for (int i = 0; i < job.length; ++i) {
    const Instruction step = job.instructions[i];
    const Slot a = step.a < kMaxSlots ? slots[step.a * kThreads]
                                      : repeat<kCount>(job.constants[step.a - kMaxSlots]);
    const Slot b = step.b < kMaxSlots ? slots[step.b * kThreads]
                                      : repeat<kCount>(job.constants[step.b - kMaxSlots]);
    value = compute(step.op, a, b);
    slots[step.to * kThreads] = value;
  }
  return value;
}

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
      loaded[i] = load<kCount>(static_cast<const T*>(job.inputs[first + i]) + offset, step, left);
    }
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i < job.input_count)
        slots[(first + i) * kThreads] = cast_pack<Wide<T>>(loaded[i]);
    }
  }

  const Slot value = interpret(job, slots, [](Op op, Slot a, Slot b) { return apply(op, a, b); });
  store(static_cast<T*>(job.out) + row * job.layout.shape[last] + col, left, cast_pack<T>(value));
}

// Whether promotion can lead from Item to T. The other pairs are not compiled.
template <class Item, class T>
constexpr bool kPromotes = sizeof(Item) <= sizeof(T) && (kIsFloat<T> || !kIsFloat<Item>);

// Any program, computed in float, double or int64. The arrays' types are chosen at run time.
template <class T>
__global__ void __launch_bounds__(kThreads) general_kernel(const Job<T> job, Index first_block) {
  constexpr int kCount = Job<T>::kCount;
  using Slot = Pack<T, kCount>;
  extern __shared__ float4 shared[];
  Slot* const slots = reinterpret_cast<Slot*>(shared) + threadIdx.x;

  const Index pack = (first_block + blockIdx.x) * kThreads + threadIdx.x;
  if (pack >= job.packs) return;
  const int last = job.layout.rank - 1;
  const Index row = last == 0 ? 0 : pack / job.row_packs;
  const Index col = (pack - row * job.row_packs) * kCount, left = job.layout.shape[last] - col;

#pragma unroll 1
  for (int i = 0; i < job.input_count; ++i) {
    const Index step = job.layout.strides[i][last];
    const Index offset = job.layout.offset(i, last, row) + col * step;
    const void* const input = job.inputs[i];
    Slot* const slot = slots + i * kThreads;
    with_type(job.input_types[i], [=](auto item) {
      using Item = decltype(item);
      if constexpr (kPromotes<Item, T>) {
        *slot = cast_pack<T>(
            load<Job<T>::kCount>(static_cast<const Item*>(input) + offset, step, left));
      }
    });
  }

  const Slot value = interpret(job, slots, [](Op op, Slot a, Slot b) {
    with_function<T>(op, [&](auto compute) {
#pragma unroll
      for (int i = 0; i < Job<T>::kCount; ++i) a.items[i] = compute(a.items[i], b.items[i]);
    });
    return a;
  });
  void* const out = job.out;
  const Index at = row * job.layout.shape[last] + col;
  with_type(job.out_type, [=](auto item) {
    using Item = decltype(item);
    if constexpr (std::is_same_v<Item, Bool> ||
                  (kPromotes<Item, T> && kIsFloat<Item> == kIsFloat<T>)) {
      store(static_cast<Item*>(out) + at, left, cast_pack<Item>(value));
    }
  });
}

constexpr char kAction[] = "launch an elementwise kernel";

template <class T>
void launch_single(const Elementwise& work, cudaStream_t stream) {
  const Instruction step = work.program.instructions[0];
  const auto operand = [&](int index) -> Operand<T> {
    if (index < kMaxSlots) return {static_cast<const T*>(work.inputs[index]), {}};
    return {nullptr, work.program.constant<T>(index - kMaxSlots)};
  };
  const Operand<T> a = operand(step.a), b = operand(step.b);
  const Index count = work.layout.shape[0], items = kThreads * kPackBytes / sizeof(T);
  launch_in_runs(pieces(count, items), items, kAction, [&](Index first, unsigned blocks) {
    single_kernel<<<blocks, kThreads, 0, stream>>>(step.op, a, b, static_cast<T*>(work.out), count,
                                                   first);
  });
}

template <class T>
void launch_program(void (*kernel)(Job<T>, Index), const Elementwise& work, cudaStream_t stream) {
  const Program& program = work.program;
  Job<T> job{};
  job.layout = work.layout;
  const int last = job.layout.rank - 1;
  job.row_packs = pieces(job.layout.shape[last], Job<T>::kCount);
  job.packs = job.layout.count(last) * job.row_packs;
  job.input_count = work.input_count;
  job.length = program.length;
  job.out = work.out;
  job.out_type = work.out_type;
  std::copy_n(work.inputs, work.input_count, job.inputs);
  std::copy_n(work.input_types, work.input_count, job.input_types);
  for (int i = 0; i < program.constant_count; ++i) job.constants[i] = program.constant<T>(i);
  int slots = work.input_count;
  for (int i = 0; i < program.length; ++i) {
    job.instructions[i] = program.instructions[i];
    slots = std::max(slots, program.instructions[i].to + 1);
  }

  const size_t shared = slots * kThreads * kPackBytes;
  const Index items = kThreads * Job<T>::kCount * pieces(work.input_count + program.length, 8);
  launch_in_runs(pieces(job.packs, kThreads), items, kAction, [&](Index first, unsigned blocks) {
    kernel<<<blocks, kThreads, shared, stream>>>(job, first);
  });
}

}  // namespace

void CudaGpu::evaluate(const Elementwise& work) {
  const Scope scope(ordinal);
  if (!work.plain) {
    return with_wide_type(work.dtype, [&](auto type) {
      using T = decltype(type);
      launch_program<T>(general_kernel<T>, work, stream());
    });
  }
  bool single = work.program.length == 1 && work.layout.rank == 1;
  for (int i = 0; i < work.input_count; ++i) single &= work.layout.strides[i][0] == 1;
  with_float_type(work.dtype, [&](auto type) {
    using T = decltype(type);
    if (single) return launch_single<T>(work, stream());
    const auto kernel = work.layout.rank == 1 ? program_kernel<T, true> : program_kernel<T, false>;
    launch_program<T>(kernel, work, stream());
  });
}

}  // namespace ck::cuda

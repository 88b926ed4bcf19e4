// CUB's device-wide primitives. With WITH_THRUST, on Thrust's iterators and libcu++'s operators.
#include <cuda_fp16.h>

#include <cub/cub.cuh>

#ifdef WITH_THRUST
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#endif

#include "digest.h"

constexpr int kCount = 5000, kSegments = 6;

struct Results {
  int ints[kCount], more[kCount], rest[kCount], counts[2];
  float floats[kCount];
  long long wide[kSegments];
  __half halves[kCount];
  cub::KeyValuePair<int, int> pairs[kSegments];
};
struct Data {
  int ints[kCount], runs[kCount], order[kCount], offsets[kSegments + 1];
  unsigned char bytes[kCount];
  float floats[kCount], levels[5];
  __half halves[kCount];
  Results out;
};

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x & 1; }
};
struct IsLarge {
  __device__ bool operator()(int x) const { return x > 300; }
};
struct ByTens {
  __device__ bool operator()(int a, int b) const { return a / 10 < b / 10; }
};
struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};
// Associative but not commutative.
struct LastOdd {
  __device__ int operator()(int a, int b) const { return b & 1 ? b : a & 1 ? a : b; }
};
struct Xor {
  __device__ int operator()(int a, int b) const { return a ^ b; }
};
struct Triple {
  __device__ void operator()(int& x) const { x *= 3; }
};
struct Square {
  int* out;
  __device__ void operator()(int i) const { out[i] = i * i; }
};

Data* d;
cub::CachingDeviceAllocator allocator;

// Each call starts from the same results, so a digest also shows what it leaves alone.
template <class Call>
void run(const char* text, Call call) {
  memset(static_cast<void*>(&d->out), 0, sizeof d->out);
  memcpy(d->out.ints, d->ints, sizeof d->ints);
  memcpy(d->out.more, d->order, sizeof d->order);
  void* storage = nullptr;
  size_t bytes = 0;
  succeed(call(storage, bytes));
  succeed(allocator.DeviceAllocate(&storage, bytes));
  succeed(call(storage, bytes));
  succeed(cudaDeviceSynchronize());
  CubDebugExit(allocator.DeviceFree(storage));
  printf("%s = %08x\n", text, unsigned(digest(d->out, 0)));
}
#define RUN(name, ...)            \
  run(#name "(" #__VA_ARGS__ ")", \
      [&](void* storage, size_t& bytes) { return cub::name(storage, bytes, __VA_ARGS__); })

void fill() {
  const unsigned special[] = {0, 1u << 31, 0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000, 1};
  const int offsets[] = {3, 3, 4, 40, 700, 700, 4990};
  const float levels[] = {-100, -1, 0.5, 30, 700};
  succeed(cudaMallocManaged(&d, sizeof *d));
  memcpy(d->offsets, offsets, sizeof offsets);
  memcpy(d->levels, levels, sizeof levels);
  for (int i = 0; i < kCount; ++i) {
    d->ints[i] = int(mixed(i) % 1000) - 400;
    d->runs[i] = i && mixed(i) % 3 ? d->runs[i - 1] : i;
    d->order[i] = i;
    d->bytes[i] = mixed(i) % 5 ? mixed(i + 1) : 0;
    d->floats[i] = scattered(i);
    d->halves[i] = __float2half(d->ints[i] / -8.f);
    if (i % 10 == 0) memcpy(&d->floats[i], &special[i / 10 % 7], sizeof(float));
  }
}

#ifdef WITH_THRUST
void run_all() {
  Results& out = d->out;
  const int n = kCount;
  const thrust::device_vector<int> vector(d->ints, d->ints + n);
  const auto in = vector.begin();
  const thrust::device_ptr<int> to(out.ints), count(out.counts);
  const thrust::counting_iterator<int> numbers(5);
  const auto odd = thrust::make_transform_iterator(in, IsOdd());
  const auto nowhere = thrust::make_discard_iterator();
  RUN(DeviceReduce::Reduce, in, to, n, cuda::maximum<>{}, -1000);
  RUN(DeviceReduce::Sum, odd, to, n);
  RUN(DeviceReduce::ArgMin, in, to, count, n);
  RUN(DeviceScan::ExclusiveScan, in, to, cuda::std::plus<>{}, 4, n);
  RUN(DeviceSelect::Flagged, numbers, odd, to, count, n);
  RUN(DeviceRunLengthEncode::Encode, odd, nowhere, to, count, n);
  RUN(DeviceMergeSort::SortKeys, to, n, cuda::std::greater<>{});
  RUN(DeviceFor::ForEach, to, to + 77, Triple());
  RUN(DeviceTransform::Transform, cuda::std::make_tuple(in, numbers), to, n, cuda::std::minus<>{});
}
#else
void reductions(Results& out, int n, const int* begins, const int* ends) {
  RUN(DeviceReduce::Sum, d->bytes, out.wide, n);
  RUN(DeviceReduce::Min, d->ints, out.ints, n);
  RUN(DeviceReduce::Max, d->floats, out.floats, 0);
  RUN(DeviceReduce::Max, d->halves, out.halves, n);
  RUN(DeviceReduce::ArgMax, d->ints, out.pairs, n);
  RUN(DeviceReduce::ArgMin, d->ints, out.pairs, 0);
  RUN(DeviceReduce::ArgMin, d->ints, out.ints, out.wide, n);
  RUN(DeviceReduce::ArgMax, d->ints, out.ints, out.wide, 0);
  RUN(DeviceReduce::Reduce, d->ints, out.ints, n, Xor(), 77);
  RUN(DeviceReduce::TransformReduce, d->ints, out.ints, n - 1, Xor(), IsLarge(), 6);
  RUN(DeviceReduce::ReduceByKey, d->runs, out.ints, d->ints, out.more, out.counts, Xor(), n);
  RUN(DeviceSegmentedReduce::Sum, d->ints, out.wide, kSegments, begins, ends);
  RUN(DeviceSegmentedReduce::Min, d->ints, out.ints, kSegments, begins, ends);
  RUN(DeviceSegmentedReduce::ArgMax, d->ints, out.pairs, kSegments, begins, ends);
  RUN(DeviceRunLengthEncode::Encode, d->runs, out.ints, out.more, out.counts, n);
  RUN(DeviceRunLengthEncode::NonTrivialRuns, d->runs, out.ints, out.more, out.counts, n);
}

void scans(Results& out, int n, cudaStream_t stream) {
  RUN(DeviceScan::InclusiveSum, d->bytes, out.ints, n, stream);
  RUN(DeviceScan::ExclusiveSum, out.ints, n, stream);
  RUN(DeviceScan::InclusiveScan, d->ints, out.ints, LastOdd(), n);
  RUN(DeviceScan::InclusiveScanInit, d->ints, out.ints, Xor(), 5, n);
  RUN(DeviceScan::ExclusiveScan, d->ints, out.ints, Xor(), cub::FutureValue<int>(d->offsets), n);
  RUN(DeviceScan::InclusiveSumByKey, d->runs, d->ints, out.ints, n);
  RUN(DeviceScan::ExclusiveScanByKey, d->runs, d->ints, out.ints, LastOdd(), 9, n);
  RUN(DeviceAdjacentDifference::SubtractLeft, out.ints, n);
  RUN(DeviceAdjacentDifference::SubtractRightCopy, d->ints, out.ints, n);
}

void selections(Results& out, int n) {
  RUN(DeviceSelect::Flagged, d->ints, d->bytes, out.ints, out.counts, n);
  RUN(DeviceSelect::If, out.ints, out.counts, n, IsOdd());
  RUN(DeviceSelect::FlaggedIf, d->ints, d->runs, out.ints, out.counts, n, IsOdd());
  RUN(DeviceSelect::Unique, d->runs, out.ints, out.counts, n);
  RUN(DeviceSelect::UniqueByKey, d->runs, d->ints, out.ints, out.more, out.counts, n);
  RUN(DevicePartition::Flagged, d->ints, d->bytes, out.ints, out.counts, n);
  RUN(DevicePartition::If, d->ints, out.ints, out.more, out.rest, out.counts, n, IsOdd(),
      IsLarge());
}

void sorts(Results& out, int n, const int* begins, const int* ends) {
  RUN(DeviceRadixSort::SortPairs, d->floats, out.floats, d->order, out.more, n);
  RUN(DeviceRadixSort::SortPairsDescending, d->floats, out.floats, d->order, out.more, n);
  RUN(DeviceRadixSort::SortPairs, d->halves, out.halves, d->order, out.more, n);
  RUN(DeviceRadixSort::SortKeys, d->ints, out.ints, n, 3, 14);
  RUN(DeviceRadixSort::SortKeysDescending, d->ints, out.ints, 100);
  RUN(DeviceSegmentedRadixSort::SortPairs, d->floats, out.floats, d->order, out.more, n, kSegments,
      begins, ends);
  RUN(DeviceSegmentedSort::StableSortPairsDescending, d->ints, out.ints, d->order, out.more, n,
      kSegments, begins, ends);
  RUN(DeviceMergeSort::StableSortPairs, out.ints, out.more, n, ByTens());
  RUN(DeviceMergeSort::SortKeysCopy, d->ints, out.rest, n, Less());
  RUN(DeviceMerge::MergePairs, d->runs, d->ints, 900, d->order, d->order, 700, out.ints, out.more);
  run("DoubleBuffer", [&](void* storage, size_t& bytes) {
    cub::DoubleBuffer<int> keys(out.ints, out.rest);
    succeed(cub::DeviceRadixSort::SortKeys(storage, bytes, keys, n));
    if (!storage) return cudaSuccess;
    return cudaMemcpy(keys.Alternate(), keys.Current(), sizeof out.ints, cudaMemcpyDefault);
  });
}

void others(Results& out, int n) {
  int* histograms[] = {out.ints, out.more};
  const int levels[] = {17, 8}, lower[] = {0, 10}, upper[] = {256, 200};
  RUN(DeviceHistogram::HistogramEven, d->floats, out.ints, 31, -500.f, 777.f, n);
  RUN(DeviceHistogram::HistogramEven, d->ints, out.ints, 8, -100, 333, 30, 20, 50 * sizeof(int));
  RUN(DeviceHistogram::HistogramRange, d->floats, out.ints, 5, d->levels, n);
  run("MultiHistogramEven", [&](void* storage, size_t& bytes) {
    return cub::DeviceHistogram::MultiHistogramEven<4, 2>(storage, bytes, d->bytes, histograms,
                                                          levels, lower, upper, n / 4);
  });
  RUN(DeviceFor::Bulk, 100, Square{out.ints});
  RUN(DeviceFor::ForEachN, out.ints, 200, Triple());
  RUN(DeviceTransform::Transform, d->ints, out.ints, n, IsOdd());
  int** places;
  succeed(cudaMallocManaged(&places, 4 * sizeof(int*)));
  places[0] = d->runs, places[1] = d->order + 9, places[2] = out.ints, places[3] = out.rest;
  RUN(DeviceCopy::Batched, places, places + 2, d->offsets + 2, 2);
  RUN(DeviceMemcpy::Batched, places, places + 2, d->offsets + 2, 2);
  succeed(cudaFree(places));
}

// In one chain of floats, the sum would be out by a percent.
void long_sums() {
  const int n = 1 << 21;
  float* x;
  succeed(cudaMallocManaged(&x, (n + 1) * sizeof(float)));
  for (int i = 0; i < n; ++i) x[i] = 0.1f;
  RUN(DeviceReduce::Sum, x, x + n, n);
  RUN(DeviceScan::InclusiveSum, x, n);
  printf("accurate: %d %d\n", fabs(x[n] / n - 0.1) < 1e-5, fabs(x[n - 1] / n - 0.1) < 1e-5);
  succeed(cudaFree(x));
}

void run_all() {
  reductions(d->out, kCount, d->offsets, d->offsets + 1);
  scans(d->out, kCount, nullptr);
  selections(d->out, kCount);
  sorts(d->out, kCount, d->offsets, d->offsets + 1);
  others(d->out, kCount);
  long_sums();
}
#endif

int main() {
  fill();
  run_all();
  return 0;
}

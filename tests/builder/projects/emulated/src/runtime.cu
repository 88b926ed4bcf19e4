// Claims about the runtime and the syntax of launches, which hold on a GPU too.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <math_constants.h>

#include <cstdint>

#include "table.cuh"

#define TEXT(x) #x
#define LINE(x) TEXT(x)
#define CLAIM(...) \
  if (!(__VA_ARGS__)) return __FILE__ ":" LINE(__LINE__) ": " #__VA_ARGS__
#define WORKS(...) CLAIM((__VA_ARGS__) == cudaSuccess)
#define FAILS(error, ...) CLAIM((__VA_ARGS__) == error && cudaGetLastError() == error)

extern __shared__ int outer_shared[];

namespace {

__managed__ int total;
__constant__ int constants[4];
__device__ int variable = 5;

__global__ void add(int by = 1) { atomicAdd(&total, by); }
__global__ void overloaded(int) { total += 10; }
__global__ void overloaded(double) { total += 20; }
__global__ void use_symbols() { variable += constants[2]; }
__global__ void big_shared(int* out) {
  __shared__ alignas(16) int fixed[1024];
  fixed[threadIdx.x] = 1;
  __syncthreads();
  if (out) *out = fixed[*out];
}

namespace inner {
template <class A, int N = 1, class... Rest>
__global__ void generic(A a, Rest... rest) {
  total += N * (a + ... + rest);
}
}  // namespace inner

template <class F>
__global__ void apply(F f) {
  total += f(threadIdx.x);
}

template <class T>
struct Box {};
template <class T>
constexpr int one(int = 0) {
  return 1;
}
template <class T>
int operator<<(Box<T>, int n) {
  return n;
}

struct Counted {
  static inline int copies = 0;
  int value = 1;
  Counted() = default;
  Counted(const Counted& other) : value(other.value) { ++copies; }
};
__global__ void by_value(Counted own) { atomicAdd(&total, ++own.value); }

__device__ int exchanged(int* __restrict__ slots) {
  slots[threadIdx.x] = 1;
  __syncthreads();
  slots[threadIdx.x ^ 1] = 5;
  __syncthreads();
  return slots[threadIdx.x];
}
__global__ void two_names() {
  extern __shared__ int inner_shared[];
  const int got = exchanged(inner_shared);
  atomicAdd(&total, got + outer_shared[threadIdx.x]);
}

__global__ void rarer_numbers() {
  __half h(__float2bfloat16(2.f));
  const __half before = h++;
  const __half2 pair = __halves2half2(before, h);
  const cuComplex z = cuCdivf(make_cuComplex(-5e30f, 1e31f), make_cuComplex(3e30f, 4e30f));
  total = __high2half2(pair) == __float2half2_rn(3.f) && !__hblt2(pair, __high2half2(pair)) &&
          cuCabsf(cuCsubf(z, make_cuComplex(1, 2))) < 1e-5f &&
          fabsf(CUDART_LN2_F * CUDART_L2E_F - CUDART_SQRT_TWO_F * CUDART_SQRT_HALF_F) < 1e-6f;
}

int taken() {
  cudaDeviceSynchronize();
  return std::exchange(total, 0);
}

int launches_too() {
  add<<<1, 2>>>(100);
  return 1;
}

}  // namespace

const char* check_launches() {
  taken();
  add<<<2, 3>>>();
  CLAIM(taken() == 6);
  overloaded<<<1, 1>>>(1), overloaded<<<1, 1>>>(1.0);
  CLAIM(taken() == 30);
  inner::generic<<<1, 1>>>(1, 2, 3);
  // clang-format off
  inner::generic<int, 1'0><<<one<Box<Box<int>>>(0), 8 >> 3>>>(short(2));
  // clang-format on
  CLAIM(taken() == 26);
  void (*kernels[])(int) = {add, overloaded};
  if (total == 0) (*kernels[0])<<<1, 1, 0, cudaStreamPerThread>>>(4);
  for (int i = 0; i < 2; ++i) kernels[i]<<<dim3{1, 1}, operator<< <int>(Box<int>{}, 1)>>>(3);
  CLAIM(taken() == 17);
  add<<<1, 5>>>(launches_too());
  CLAIM(taken() == 205);
  apply<<<1, 1>>>([base = 40] __device__(unsigned i) { return base + i; });
  CLAIM(taken() == 40);
  CLAIM(std::string(R"x(add<<<1, 1>>>(")x").size() == 15);
  int by = 7;
  void* arguments[] = {&by};
  WORKS(cudaLaunchKernel((const void*)add, 2, 2, arguments, 0, nullptr));
  CLAIM(taken() == 28);
  by_value<<<1, 64>>>(Counted());
  CLAIM(taken() == 128 && Counted::copies < 64);
  two_names<<<1, 2, 8>>>();
  CLAIM(taken() == 20);
  rarer_numbers<<<1, 1>>>();
  CLAIM(taken() == 1);
  return nullptr;
}

const char* check_attributes() {
  cudaFuncAttributes of;
  WORKS(cudaFuncGetAttributes(&of, big_shared));
  CLAIM(of.sharedSizeBytes == 4096 && of.maxDynamicSharedSizeBytes == 44 << 10);
  big_shared<<<1, 1, 45 << 10>>>(nullptr);
  CLAIM(cudaPeekAtLastError() == cudaErrorInvalidValue && cudaGetLastError() &&
        !cudaGetLastError());
  const auto most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  FAILS(cudaErrorInvalidValue, cudaFuncSetAttribute(big_shared, most, 1 << 20));
  WORKS(cudaFuncSetAttribute(reinterpret_cast<const void*>(big_shared), most, 45 << 10));
  big_shared<<<1, 1, 45 << 10>>>(nullptr);
  WORKS(cudaGetLastError());
  int blocks = 0;
  WORKS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, big_shared, 256, 0));
  CLAIM(blocks > 0);
  return nullptr;
}

const char* check_memory() {
  char *device, *pinned, *managed, text[8] = "abcdef";
  WORKS(cudaMalloc(&device, 100));
  WORKS(cudaMallocHost(&pinned, 100));
  WORKS(cudaMallocManaged(&managed, 100));
  CLAIM(uintptr_t(device) % 256 == 0);
  cudaPointerAttributes of;
  CLAIM(!cudaPointerGetAttributes(&of, device + 99) && of.type == cudaMemoryTypeDevice);
  CLAIM(!cudaPointerGetAttributes(&of, pinned) && of.type == cudaMemoryTypeHost);
  CLAIM(!cudaPointerGetAttributes(&of, managed) && of.type == cudaMemoryTypeManaged);
  CLAIM(!cudaPointerGetAttributes(&of, text) && of.type == cudaMemoryTypeUnregistered);
  WORKS(cudaMemset(device, '.', 100));
  WORKS(cudaMemcpy2D(device, 3, text, 2, 2, 3, cudaMemcpyHostToDevice));
  WORKS(cudaMemcpy(pinned, device, 9, cudaMemcpyDefault));
  CLAIM(std::string(pinned, 9) == "ab.cd.ef.");
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 1, text, 2, 2, 3, cudaMemcpyDefault));
  FAILS(cudaErrorInvalidValue, cudaMemset(device, 0, 1 << 30));
  FAILS(cudaErrorInvalidValue, cudaFree(device + 1));
  WORKS(cudaFree(device));
  FAILS(cudaErrorInvalidValue, cudaFree(device));
  CLAIM(!cudaFree(managed) && !cudaFreeHost(pinned) && !cudaFree(nullptr));
  size_t available, all, pitch;
  CLAIM(!cudaMemGetInfo(&available, &all) && available <= all);
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&device, all + 1));
  CLAIM(!cudaMallocPitch(&device, &pitch, 100, 3) && pitch >= 100 && !cudaFree(device));
  cudaMemcpy3DParms copy{};
  WORKS(cudaMalloc3D(&copy.srcPtr, make_cudaExtent(5, 4, 3)));
  WORKS(cudaMemset3D(copy.srcPtr, 'x', make_cudaExtent(5, 4, 3)));
  WORKS(cudaMemset3D(copy.srcPtr, 'o', make_cudaExtent(2, 4, 2)));
  copy.srcPos = make_cudaPos(1, 2, 1), copy.extent = make_cudaExtent(2, 2, 2);
  copy.dstPtr = make_cudaPitchedPtr(text, 2, 2, 2), copy.kind = cudaMemcpyDeviceToHost;
  CLAIM(!cudaMemcpy3D(&copy) && std::string(text, 8) == "oxoxxxxx" && !cudaFree(copy.srcPtr.ptr));
  WORKS(cudaHostRegister(text, 8, cudaHostRegisterDefault));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(text, 8, 0));
  WORKS(cudaHostUnregister(text));
  return nullptr;
}

const char* check_pools() {
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool;
  WORKS(cudaMemPoolCreate(&pool, &wanted));
  uint64_t bytes = 123;
  WORKS(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
  void* memory;
  WORKS(cudaMallocFromPoolAsync(&memory, 4096, pool, nullptr));
  CLAIM(!cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes) && bytes == 4096);
  CLAIM(!cudaFreeAsync(memory, nullptr) && !cudaStreamSynchronize(nullptr));
  CLAIM(!cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes) && bytes == 0);
  CLAIM(!cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes) && bytes == 123);
  CLAIM(!cudaMemPoolTrimTo(pool, 0) && !cudaMemPoolDestroy(pool));
  return nullptr;
}

const char* check_symbols() {
  int value = 37;
  WORKS(cudaMemcpyToSymbol(constants, &value, 4, 8));
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(constants, &value, 4, 16));
  use_symbols<<<1, 1>>>();
  CLAIM(!cudaMemcpyFromSymbol(&value, variable, 4) && value == 42);
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(&variable, &value, 4));
  const void* symbol = constants;
  WORKS(cudaMemcpyToSymbol(symbol, &value, 4, 4));
  CLAIM(!cudaMemcpyFromSymbol(&value, constants, 4, 4) && value == 42);
  return nullptr;
}

const char* check_streams() {
  cudaStream_t stream;
  cudaEvent_t start, end, untimed;
  WORKS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CLAIM(!cudaEventCreate(&start) && !cudaEventCreate(&end));
  WORKS(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  float taken = -1;
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&taken, start, end));
  int calls = 0;
  WORKS(cudaEventRecord(start, stream));
  WORKS(cudaLaunchHostFunc(stream, [](void* count) { ++*static_cast<int*>(count); }, &calls));
  CLAIM(!cudaEventRecord(end, stream) && !cudaEventRecord(untimed, stream));
  CLAIM(!cudaStreamWaitEvent(cudaStreamLegacy, end) && !cudaStreamSynchronize(stream));
  CLAIM(calls == 1 && !cudaEventQuery(end) && !cudaStreamQuery(stream));
  CLAIM(!cudaEventElapsedTime(&taken, start, end) && taken >= 0);
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&taken, start, untimed));
  CLAIM(!cudaEventDestroy(start) && !cudaEventDestroy(end) && !cudaEventDestroy(untimed));
  WORKS(cudaStreamDestroy(stream));
  return nullptr;
}

const char* check_device() {
  int count = 0, value = 0;
  cudaDeviceProp device;
  CLAIM(!cudaGetDeviceCount(&count) && count > 0);
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(count));
  CLAIM(!cudaGetDeviceProperties(&device, 0) && device.major >= 6 && device.warpSize == 32);
  WORKS(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
  CLAIM(value == device.multiProcessorCount && value > 0);
  return nullptr;
}

const char* check_runtime(const std::string& subject) {
  const std::map<std::string, const char* (*)()> checks = {
      {"launches", check_launches}, {"attributes", check_attributes}, {"memory", check_memory},
      {"pools", check_pools},       {"symbols", check_symbols},       {"streams", check_streams},
      {"device", check_device}};
  return checks.at(subject)();
}

// The less common calls of the runtime, in CUDA 13's spelling.
#include "show.h"

__managed__ double out;
__constant__ int table[4];

__global__ void __launch_bounds__(256) add(char a, double b) {
  out = a + b + gridDim.x * blockDim.x;
}

void errors() {
  unsigned hash = 0;
  for (int code = 0; code <= 915; ++code) {
    for (const char* at = cudaGetErrorName(cudaError_t(code)); *at; ++at) hash = 31 * hash + *at;
  }
  printf("names of the errors: %08x\n", hash);
}

void device() {
  int value;
  unsigned flags;
  size_t limit;
  char bus[32];
  TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  TRY(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  DO(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  TRY(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  TRY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  for (const auto attribute : {cudaDevAttrTextureAlignment, cudaDevAttrTexturePitchAlignment,
                               cudaDevAttrMaxTexture2DHeight, cudaDevAttrMaxTexture3DDepthAlt,
                               cudaDevAttrMaxSurface1DWidth,
                               cudaDevAttrMaxTextureCubemapLayeredLayers, cudaDevAttrMaxGridDimX}) {
    DO(cudaDeviceGetAttribute(&value, attribute, 0));
    printf("attribute %d: %d\n", attribute, value);
  }
  DO(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  SHOW(limit);
  DO(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  DO(cudaDeviceGetByPCIBusId(&value, bus));
  SHOW(value);
}

void streams() {
  int least, greatest, priority;
  cudaStream_t stream, copy;
  cudaEvent_t event;
  DO(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  DO(cudaStreamCreateWithPriority(&stream, 0, -100));
  DO(cudaStreamGetPriority(stream, &priority));
  SHOW(priority == greatest && greatest < least);
  cudaStreamAttrValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  DO(cudaStreamCreate(&copy));
  DO(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  DO(cudaStreamCopyAttributes(copy, stream));
  value = {};
  DO(cudaStreamGetAttribute(copy, cudaStreamAttributeSynchronizationPolicy, &value));
  SHOW(value.syncPolicy);
  TRY(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
}

__host__ __device__ size_t shared_bytes(int threads) { return threads > 96 ? 1 << 20 : 0; }

void kernels() {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  cudaLaunchConfig_t config{1, 64, 0, nullptr, &cooperative, 1};
  DO(cudaLaunchKernelEx(&config, add, 3, 1000));
  DO(cudaDeviceSynchronize());
  SHOW(out);
  config.gridDim = 100000;
  TRY(cudaLaunchKernelEx(&config, add, 3, 1000));
  cudaFuncAttributes attributes;
  TRY(cudaFuncSetAttribute(add, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  DO(cudaFuncSetAttribute(add, cudaFuncAttributePreferredSharedMemoryCarveout, 100));
  DO(cudaFuncGetAttributes(&attributes, add));
  SHOW(attributes.preferredShmemCarveout);
  int blocks, threads;
  DO(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, add, shared_bytes));
  SHOW(threads > 0 && threads <= 96);
  DO(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add, 1 << 20));
  SHOW(threads);
  size_t bytes;
  DO(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, add, 1, 32));
  SHOW(bytes);
}

void managed_memory() {
  constexpr size_t half = 2 << 20;
  char *memory, *plain;
  DO(cudaMallocManaged(&memory, 2 * half));
  DO(cudaMalloc(&plain, 8));
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, cpu{cudaMemLocationTypeHost, 0};
  DO(cudaMemAdvise(memory, half, cudaMemAdviseSetReadMostly, gpu));
  DO(cudaMemAdvise(memory, half, cudaMemAdviseSetPreferredLocation, cpu));
  DO(cudaMemAdvise(memory, 2 * half, cudaMemAdviseSetAccessedBy, gpu));
  DO(cudaMemPrefetchAsync(memory, half, gpu, 0));
  int value;
  for (const size_t bytes : {half, 2 * half}) {
    for (const int attribute : {1, 2, 3, 4, 5, 7}) {
      DO(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttribute(attribute), memory, bytes));
      printf("range attribute %d: %d\n", attribute, value);
    }
  }
  TRY(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributeReadMostly, plain, 8));
  TRY(cudaStreamAttachMemAsync(nullptr, memory, 0, cudaMemAttachHost));
  TRY(cudaStreamAttachMemAsync(nullptr, memory));
  TRY(cudaStreamAttachMemAsync(nullptr, plain, 0, cudaMemAttachHost));
  DO(cudaFree(memory));
}

void copies() {
  int *pinned, plain[8] = {};
  unsigned flags;
  size_t bytes;
  DO(cudaHostAlloc(&pinned, 32, cudaHostAllocPortable));
  DO(cudaHostGetFlags(&flags, pinned));
  SHOW(flags);
  const void* address = table;
  DO(cudaGetSymbolSize(&bytes, address));
  SHOW(bytes);
  TRY(cudaMemcpyToSymbol(address, plain, 20));
  TRY(cudaMemcpyToSymbol(table, plain, 4, 0, cudaMemcpyDeviceToHost));
  TRY(cudaMemcpyFromSymbol(plain, table, 4, 0, cudaMemcpyHostToDevice));
}

int main() {
  errors();
  device();
  streams();
  kernels();
  managed_memory();
  copies();
  return 0;
}

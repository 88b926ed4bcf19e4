#include "corpus.h"

__global__ void reverse(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, 3 - threadIdx.x);
}

extern "C" void run() {
  const int values[] = {2, 4, 6, 8};
  int* texels = zeros(4);
  CHECK(cudaMemcpy(texels, values, sizeof values, cudaMemcpyHostToDevice));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = texels;
  resource.res.linear.desc = cudaCreateChannelDesc<int>();
  resource.res.linear.sizeInBytes = sizeof values;
  cudaTextureDesc sampling = {};
  sampling.readMode = cudaReadModeElementType;
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  int* out = zeros(4);
  reverse<<<1, 4>>>(texture, out);
  print(out, 4);
}

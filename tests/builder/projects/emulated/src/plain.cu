// Kernels whose threads never meet.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "table.cuh"

__global__ void saxpy4(float a, const float4* x, float* y) {
  const float4 u = __ldcs(&x[thread_number()]), v = reinterpret_cast<float4*>(y)[thread_number()];
  __stcs(reinterpret_cast<float4*>(y) + thread_number(),
         make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w));
}
LIST(saxpy4);

__device__ __noinline__ uint3 position() {
  return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
          blockIdx.z * blockDim.z + threadIdx.z};
}

__global__ void laplacian(const int* x, int* out) {
  const uint3 at = position();
  const auto cell = [](unsigned i, unsigned j, unsigned k) {
    const dim3 n(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    return ((k + n.z) % n.z * n.y + (j + n.y) % n.y) * n.x + (i + n.x) % n.x;
  };
  int sum = -6 * x[cell(at.x, at.y, at.z)];
  for (int d = -1; d < 2; d += 2) {
    sum += x[cell(at.x + d, at.y, at.z)] + x[cell(at.x, at.y + d, at.z)] +
           x[cell(at.x, at.y, at.z + d)];
  }
  out[cell(at.x, at.y, at.z)] = sum;
}
LIST(laplacian);

struct Polynomial {
  double terms[4];
  __host__ __device__ __forceinline__ double operator()(double x) const {
    return terms[0] + x * (terms[1] + x * (terms[2] + x * terms[3]));
  }
};

__global__ void evaluate(const __grid_constant__ Polynomial p, double* x) {
  x[thread_number()] = p(x[thread_number()]) + FROM_NVCC_ARGS;
}
LIST(evaluate);

__global__ void sparse_product(const int* starts, const int* columns, const float* x, float* out) {
  const int row = thread_number();
  for (int i = starts[row]; i < starts[row + 1]; ++i) out[row] += x[columns[i]];
}
LIST(sparse_product);

__global__ void real_functions(const float* in, float* out) {
  const float x = in[thread_number()];
  float s, c;
  __sincosf(x, &s, &c);
  const float all[] = {s,
                       c,
                       sinpif(x),
                       cospif(x),
                       normcdff(x),
                       __saturatef(x),
                       rsqrtf(abs(x)),
                       __logf(abs(x)),
                       exp10f(x),
                       __powf(2, x),
                       rcbrtf(x),
                       norm3df(x, 1, 2)};
  memcpy(out + 12 * thread_number(), all, sizeof all);
}
LIST(real_functions);

__global__ void roundings(const float* in, int4* out) {
  const float x = in[thread_number()];
  out[thread_number()] = {__float2int_rn(x), __float2int_rz(x), __float2int_ru(x),
                          __float2int_rd(x)};
}
LIST(roundings);

__global__ void directed(const float2* in, float4* out) {
  const float a = in[thread_number()].x, b = in[thread_number()].y;
  out[thread_number()] = {__fmul_rn(a, b), __fmul_rz(a, b), __fdiv_ru(a, b), __fadd_rd(a, b)};
}
LIST(directed);

__global__ void inverses(const double* in, double3* out) {
  const double p = in[thread_number()];
  out[thread_number()] = {normcdfinv(p), erfcinv(2 * p), erfinv(2 * p - 1)};
}
LIST(inverses);

__global__ void bit_functions(const uint2* in, unsigned* out) {
  const auto [a, b] = in[thread_number()];
  const unsigned all[] = {unsigned(__popc(a)),      unsigned(__clz(a)),
                          unsigned(__ffs(a)),       __brev(a),
                          __umulhi(a, b),           __byte_perm(a, b, 0x4703),
                          __funnelshift_l(a, b, 5), __usad(a, b, 1),
                          __dp4a(a, b, 2u),         __umul24(a, b)};
  memcpy(out + 10 * thread_number(), all, sizeof all);
}
LIST(bit_functions);

__global__ void narrow(const float* x, __half* halves, __nv_bfloat16* brains) {
  halves[thread_number()] = __float2half(x[thread_number()]);
  brains[thread_number()] = __float2bfloat16(x[thread_number()]);
}
LIST(narrow);

__global__ void widen(const __half* x, float* out) {
  out[thread_number()] = __half2float(x[thread_number()]);
}
LIST(widen);

__global__ void half_arithmetic(const half2* x, const half2* y, half2* out, half* total) {
  const half2 a = x[thread_number()], b = y[thread_number()];
  out += 3 * thread_number();
  out[0] = a + b, out[1] = __hmul2(a, b), out[2] = __hfma2(a, b, a);
  if (a.x > b.x) atomicAdd(total, __float2half(1));
}
LIST(half_arithmetic);

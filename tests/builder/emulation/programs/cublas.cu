// cuBLAS with handles: every routine, its special cases and its checks of arguments.
#include <cublas_v2.h>

#include <vector>

#include "blas_cases.h"

cublasHandle_t handle;

cublasHandle_t handle_for(const Case& c) {
  cublasSetPointerMode(handle, c.on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
  return handle;
}

#define ARGUMENTS(...) (handle_for(c), __VA_ARGS__)
#define ONE(name, type, arguments, ...)                  \
  {#name,      [](Case& c) -> int { return cublas##name ARGUMENTS arguments; }, type, type, type, \
   __VA_ARGS__}
#define BOTH(name, arguments, ...) \
  ONE(S##name, CUDA_R_32F, arguments, __VA_ARGS__), ONE(D##name, CUDA_R_64F, arguments, __VA_ARGS__)
#define WITH_HALF(name, arguments) \
  BOTH(name, arguments, ""), ONE(H##name, CUDA_R_16F, arguments, "")
#define A c.a, c.lda
#define B c.b, c.ldb
#define C c.c, c.ldc
#define X c.b, c.incx
#define Y c.c, c.incy
#define TRIANGLE c.fill, c.opa, c.diag
#define SHAPE c.opa, c.opb, c.m, c.n, c.k

const Routine kRoutines[] = {
    ONE(Isamax, CUDA_R_32F, (c.n, X, c.index), ""),
    ONE(Idamax, CUDA_R_64F, (c.n, X, c.index), ""),
    ONE(Isamin, CUDA_R_32F, (c.n, X, c.index), ""),
    ONE(Idamin, CUDA_R_64F, (c.n, X, c.index), ""),
    BOTH(asum, (c.n, X, c.result), ""),
    BOTH(nrm2, (c.n, X, c.result), ""),
    BOTH(dot, (c.n, X, Y, c.result), ""),
    BOTH(axpy, (c.n, c.alpha, c.a, c.incx, Y), "incy=0"),
    BOTH(copy, (c.n, X, Y), "incy=0"),
    BOTH(scal, (c.n, c.alpha, c.a, c.incx), ""),
    BOTH(swap, (c.n, X, Y), "incx=0 incy=0"),
    BOTH(rot, (c.n, X, Y, c.alpha, c.beta), "incx=0 incy=0"),
    BOTH(gemv, (c.opa, c.m, c.n, c.alpha, A, X, c.beta, Y), ""),
    BOTH(gbmv, (c.opa, c.m, c.n, c.kl, c.ku, c.alpha, A, X, c.beta, Y), ""),
    BOTH(symv, (c.fill, c.n, c.alpha, A, X, c.beta, Y), ""),
    BOTH(sbmv, (c.fill, c.n, c.k, c.alpha, A, X, c.beta, Y), ""),
    BOTH(spmv, (c.fill, c.n, c.alpha, c.a, X, c.beta, Y), ""),
    BOTH(trmv, (TRIANGLE, c.n, A, X), ""),
    BOTH(trsv, (TRIANGLE, c.n, A, X), ""),
    BOTH(tbmv, (TRIANGLE, c.n, c.k, A, X), ""),
    BOTH(tbsv, (TRIANGLE, c.n, c.k, A, X), ""),
    BOTH(tpmv, (TRIANGLE, c.n, c.a, X), ""),
    BOTH(tpsv, (TRIANGLE, c.n, c.a, X), ""),
    BOTH(ger, (c.m, c.n, c.alpha, X, Y, A), ""),
    BOTH(syr, (c.fill, c.n, c.alpha, X, A), ""),
    BOTH(spr, (c.fill, c.n, c.alpha, X, c.a), ""),
    BOTH(syr2, (c.fill, c.n, c.alpha, X, Y, A), ""),
    BOTH(spr2, (c.fill, c.n, c.alpha, X, Y, c.a), ""),
    WITH_HALF(gemm, (SHAPE, c.alpha, A, B, c.beta, C)),
    BOTH(symm, (c.side, c.fill, c.m, c.n, c.alpha, A, B, c.beta, C), ""),
    BOTH(syrk, (c.fill, c.opa, c.n, c.k, c.alpha, A, c.beta, C), ""),
    BOTH(syr2k, (c.fill, c.opa, c.n, c.k, c.alpha, A, B, c.beta, C), ""),
    BOTH(syrkx, (c.fill, c.opa, c.n, c.k, c.alpha, A, B, c.beta, C), ""),
    BOTH(trmm, (c.side, TRIANGLE, c.m, c.n, c.alpha, A, B, C), ""),
    BOTH(trsm, (c.side, TRIANGLE, c.m, c.n, c.alpha, A, C), ""),
    BOTH(geam, (c.opa, c.opb, c.m, c.n, c.alpha, A, c.beta, B, C), ""),
    BOTH(geam, (c.opa, c.opb, c.m, c.n, c.alpha, A, c.beta, C, C), ""),
    BOTH(dgmm, (c.side, c.m, c.n, A, X, C), ""),
    WITH_HALF(gemmBatched, (SHAPE, c.alpha, c.a_list, c.lda, c.b_list, c.ldb, c.beta, c.c_list, c.ldc, c.count)),
    WITH_HALF(gemmStridedBatched, (SHAPE, c.alpha, A, kStride, B, 0, c.beta, C, kStride, c.count)),
    BOTH(gemvBatched, (c.opa, c.m, c.n, c.alpha, c.a_list, c.lda, c.b_list, c.incx, c.beta, c.c_list, c.incy, c.count), ""),
    BOTH(gemvStridedBatched, (c.opa, c.m, c.n, c.alpha, A, kStride, X, 16, c.beta, Y, 32, c.count), ""),
    BOTH(trsmBatched, (c.side, TRIANGLE, c.m, c.n, c.alpha, c.a_list, c.lda, c.c_list, c.ldc, c.count), ""),
    BOTH(getrfBatched, (c.n, c.a_list, c.lda, c.pivots, c.info, c.count), "unread-a", true),
    BOTH(getrfBatched, (c.n, c.a_list, c.lda, nullptr, c.info, c.count), "unread-a", true),
    BOTH(getrsBatched, (c.opa, c.n, c.k, c.a_list, c.lda, c.pivots, c.b_list, c.ldb, c.index, c.count), "on_device=1"),
    BOTH(getriBatched, (c.n, c.a_list, c.lda, c.pivots, c.c_list, c.ldc, c.info, c.count), "unread-a"),
    {"SgemmEx", [](Case& c) -> int {
       return cublasSgemmEx(handle_for(c), SHAPE, c.alpha, c.a, CUDA_R_16F, c.lda, c.b, CUDA_R_16F, c.ldb, c.beta, c.c, CUDA_R_32F, c.ldc);
     }, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {"GemmBatchedEx", [](Case& c) -> int {
       return cublasGemmBatchedEx(handle_for(c), SHAPE, c.alpha, c.a_list, CUDA_R_16BF, c.lda, c.b_list, CUDA_R_16BF, c.ldb, c.beta, c.c_list, CUDA_R_16BF, c.ldc, c.count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
     }, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {"GemmStridedBatchedEx", [](Case& c) -> int {
       return cublasGemmStridedBatchedEx(handle_for(c), SHAPE, c.alpha, c.a, CUDA_R_16F, c.lda, kStride, c.b, CUDA_R_16F, c.ldb, 32, c.beta, c.c, CUDA_R_16F, c.ldc, kStride, c.count, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
     }, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {"GemmEx of bytes", [](Case& c) -> int {
       return cublasGemmEx(handle_for(c), SHAPE, c.alpha, c.a, CUDA_R_8I, c.lda, c.b, CUDA_R_8I, c.ldb + 1, c.beta, c.c, CUDA_R_32I, c.ldc, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
     }, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
};

void mix_types() {
  static Routine routine;
  static cublasComputeType_t compute;
  routine.call = [](Case& c) -> int {
    return cublasGemmEx(handle_for(c), CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, c.alpha, c.a,
                        routine.factors, 8, c.b, routine.factors, 8, c.beta, c.c, routine.result, 8,
                        compute, CUBLAS_GEMM_DEFAULT);
  };
  const auto types = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_R_8I, CUDA_R_32I};
  for (int number : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77}) {
    compute = cublasComputeType_t(number);
    routine.scalars = number < 68        ? CUDA_R_16F
                      : number / 2 == 35 ? CUDA_R_64F
                      : number / 2 == 36 ? CUDA_R_32I
                                         : CUDA_R_32F;
    printf("GemmEx computing in %d:", number);
    for (cudaDataType factors : types) {
      for (cudaDataType result : types) {
        routine.factors = factors, routine.result = result;
        const Outcome outcome = outcome_of(routine, {});
        if (strcmp(outcome.text, "E15")) printf(" %d-to-%d:%s", factors, result, outcome.text);
      }
    }
    puts("");
  }
}

template <class T>
T* managed(const std::vector<T>& values) {
  T* memory;
  cudaMallocManaged(&memory, values.size() * sizeof(T));
  memcpy(memory, values.data(), values.size() * sizeof(T));
  return memory;
}

template <class T>
void show(const char* name, int status, const T* values, int count) {
  cudaDeviceSynchronize();
  printf("%s: %d", name, status);
  for (int i = 0; i < count; ++i) printf(" %.5e", double(values[i]) + 0.0);
  puts("");
}

template <class T, class Rotg, class Rotmg, class Rotm>
void rotate(Rotg rotg, Rotmg rotmg, Rotm rotm) {
  const T pairs[][2] = {{3, 4},  {4, -3}, {-3, 4}, {-4, -3},    {0, 2},
                        {-2, 0}, {0, 0},  {2, -2}, {1e30, 2e30}};
  const T fours[][4] = {{2, 3, 5, 1},    {2, 3, 1, 5},       {-1, 3, 1, 5}, {2, 3, 1, 0},
                        {2, -3, 1, 5},   {2, -1, 5, 1},      {0, 3, 1, 5},  {1e9, 3, 1, 5},
                        {2, 1e-9, 5, 1}, {1e-20, 1e18, 3, 2}};
  for (auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    cublasSetPointerMode(handle, mode);
    for (const auto& pair : pairs) {
      T* v = managed<T>({pair[0], pair[1], 9, 9});
      show("rotg", rotg(handle, v, v + 1, v + 2, v + 3), v, 4);
    }
    for (const auto& four : fours) {
      T* v = managed<T>({four[0], four[1], four[2], four[3], 9, 9, 9, 9, 9});
      show("rotmg", rotmg(handle, v, v + 1, v + 2, v + 3, v + 4), v, 9);
    }
    for (T flag : {-2, -1, 0, 1}) {
      T* v = managed<T>({1, 2, 3, 4, 5, flag, 2, 3, 5, 7});
      show("rotm", rotm(handle, 2, v, -1, v + 2, 2, v + 5), v, 5);
    }
  }
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
}

void meet_extremes() {
  double norm;
  for (double size : {1e-300, 1e300, double(INFINITY)}) {
    show("nrm2", cublasDnrm2(handle, 2, managed<double>({3 * size, -4 * size}), 1, &norm), &norm,
         1);
  }
  float* singular = managed<float>({1, 2, 4, 2, 4, 8, 1, 0, 1, 9, 9, 9, 9, 9, 9, 9, 9, 9});
  float** list = managed<float*>({singular, singular + 9});
  int* numbers = managed<int>({9, 9, 9, 9, 9});
  show("singular", cublasSgetrfBatched(handle, 3, list, 3, numbers, numbers + 3, 1), singular, 9);
  show("its pivots and info",
       cublasSgetriBatched(handle, 3, list, 3, numbers, list + 1, 3, numbers + 4, 1), numbers, 5);
}

// More than one tile and one slice in each direction, none of them whole.
template <class T, class Gemm, class Symm, class Syrk, class Trmm, class Trsm>
void multiply_large(Gemm gemm, Symm symm, Syrk syrk, Trmm trmm, Trsm trsm) {
  constexpr int m = 139, n = 251, k = 261, ld = 263;
  std::vector<T> values(3 * ld * ld);
  for (size_t i = 0; i < values.size(); ++i) values[i] = T(scrambled(i) % 5) - 2;
  T *a = managed(values), *b = a + ld * ld, *c = b + ld * ld;
  const T alpha = 2, beta = -1;
  const auto summarise = [&](const char* name, int status) {
    cudaDeviceSynchronize();
    unsigned sum = 0;
    for (int i = 0; i < ld * ld; ++i) sum = sum * 31 + unsigned(int(c[i]));
    printf("large %s: %d %u\n", name, status, sum);
  };
  for (auto op : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    const auto fill = cublasFillMode_t(op);
    const auto side = cublasSideMode_t(op);
    summarise("gemm", gemm(handle, op, op, m, n, k, &alpha, a, ld, b, ld, &beta, c, ld));
    summarise("symm", symm(handle, side, fill, m, n, &alpha, a, ld, b, ld, &beta, c, ld));
    summarise("syrk", syrk(handle, fill, op, k, m, &alpha, a, ld, &beta, c, ld));
    summarise("trmm",
              trmm(handle, side, fill, op, CUBLAS_DIAG_UNIT, m, n, &alpha, a, ld, b, ld, c, ld));
  }
  for (int i = 0; i < ld * ld; ++i) a[i] = i % ld == i / ld + 1;
  summarise("trsm", trsm(handle, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                         CUBLAS_DIAG_UNIT, m, n, &beta, a, ld, c, ld));
}

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

void transfer() {
  const float from[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  float back[12] = {};
  float* v = managed(std::vector<float>(12));
  show("SetVector", cublasSetVector(3, 4, from, 2, v, 3), v, 12);
  show("GetVector", cublasGetVector(4, 4, v, 1, back, 1), back, 12);
  show("SetMatrix", cublasSetMatrixAsync(2, 3, 4, from, 4, v, 3, nullptr), v, 12);
  show("GetMatrix", cublasGetMatrix(3, 2, 4, v, 3, back, 5), back, 12);
  SHOW(cublasSetVector(0, 4, from, 1, v, 1));
  SHOW(cublasSetVector(-1, 4, from, 1, v, 1));
  SHOW(cublasSetVector(2, 0, from, 1, v, 1));
  SHOW(cublasSetVector(2, 4, from, 0, v, 1));
  SHOW(cublasGetVector(2, 4, v, 1, back, -1));
  SHOW(cublasSetMatrix(0, 2, 4, from, 1, v, 1));
  SHOW(cublasSetMatrix(2, -1, 4, from, 2, v, 2));
  SHOW(cublasSetMatrix(2, 2, 4, from, 0, v, 2));
  SHOW(cublasSetMatrix(2, 2, 4, from, 1, v, 2));
  SHOW(cublasSetMatrix(2, 1, 4, from, 1, v, 1));
}

// A scalar on the host is read at the capture, and one on the device at each launch.
void capture() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  float factor = 2, *v = managed<float>({1, 0, 0, 3});
  cudaStreamCreate(&stream);
  cublasSetStream(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  cublasSaxpy(handle, 1, &factor, v, 1, v + 1, 1);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSaxpy(handle, 1, v + 3, v, 1, v + 2, 1);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  show("captured", cudaStreamEndCapture(stream, &graph), v, 3);
  factor = v[3] = 5;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  show("replayed twice", cudaGraphLaunch(executable, stream), v, 3);
}

void configure() {
  cudaStream_t stream, seen;
  cublasMath_t math{};
  cublasPointerMode_t pointers{};
  cublasAtomicsMode_t atomics{};
  float one = 1, *v = managed<float>({2, 3});
  cudaStreamCreate(&stream);
  SHOW(cublasSetStream(handle, stream) + cublasGetStream(handle, &seen) + (seen != stream));
  show("on a stream", cublasSaxpy(handle, 1, &one, v, 1, v + 1, 1), v, 2);
  SHOW(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  SHOW(cublasSetMathMode(handle, cublasMath_t(7)));
  SHOW((cublasGetMathMode(handle, &math), math));
  SHOW(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  SHOW(cublasSetPointerMode(handle, cublasPointerMode_t(2)));
  SHOW((cublasGetPointerMode(handle, &pointers), pointers));
  SHOW((cublasGetAtomicsMode(handle, &atomics), atomics));
  SHOW(cublasSetWorkspace(handle, v + 1, 4));
  SHOW(cublasSetStream(nullptr, stream));
  SHOW(cublasSaxpy(nullptr, 1, &one, v, 1, v, 1));
  SHOW(cublasDestroy(nullptr));
  SHOW(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, nullptr, v, 1, v, 1, &one, v + 1, 1));
  for (int status = 0; status < 18; ++status) puts(cublasGetStatusName(cublasStatus_t(status)));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  if (cublasCreate(&handle)) return 1;
  for (const Routine& routine : kRoutines) vary(routine);
  mix_types();
  rotate<float>(cublasSrotg, cublasSrotmg, cublasSrotm);
  rotate<double>(cublasDrotg, cublasDrotmg, cublasDrotm_v2);
  meet_extremes();
  multiply_large<float>(cublasSgemm, cublasSsymm, cublasSsyrk, cublasStrmm, cublasStrsm);
  multiply_large<double>(cublasDgemm, cublasDsymm, cublasDsyrk, cublasDtrmm, cublasDtrsm);
  transfer();
  capture();
  configure();
  return cublasDestroy(handle);
}

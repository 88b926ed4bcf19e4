// cuBLAS without handles.
#include <cublas.h>

#include "blas_cases.h"

#define ONE(name, type, statement, skipped) \
  {#name, [](Case& c) -> int { return statement, cublasGetError(); },           \
   type,  type,                             \
   type,  "on_device=1 " skipped}
#define SINGLE(name, ...) ONE(S##name, CUDA_R_32F, cublasS##name(__VA_ARGS__), "incx=0 incy=0")
#define DOUBLE(name, ...) ONE(D##name, CUDA_R_64F, cublasD##name(__VA_ARGS__), "incx=0 incy=0")
#define VALUE(name, T, out, ...) \
  ONE(name, CUDA_R_32F, *static_cast<T*>(out.address) = cublas##name(__VA_ARGS__), "")
#define A c.a, c.lda
#define B c.b, c.ldb
#define C c.c, c.ldc
#define X c.b, c.incx
#define Y c.c, c.incy
#define TRIANGLE c.fill, c.opa, c.diag

const float kRotation[] = {-1, 2, 3, 5, 7};
const Routine kRoutines[] = {
    VALUE(Isamax, int, c.index, c.n, X),
    VALUE(Isamin, int, c.index, c.n, X),
    VALUE(Sasum, float, c.result, c.n, X),
    VALUE(Snrm2, float, c.result, c.n, X),
    VALUE(Sdot, float, c.result, c.n, X, Y),
    SINGLE(axpy, c.n, c.times, X, Y),
    SINGLE(copy, c.n, X, Y),
    DOUBLE(scal, c.n, c.times, X),
    SINGLE(swap, c.n, X, Y),
    SINGLE(rot, c.n, X, Y, c.times, c.keep),
    SINGLE(rotm, c.n, X, Y, kRotation),
    SINGLE(rotg, c.alpha, c.beta, c.result, static_cast<float*>(c.result) + 1),
    DOUBLE(gemv, c.opa, c.m, c.n, c.times, A, X, c.keep, Y),
    SINGLE(gbmv, c.opa, c.m, c.n, c.kl, c.ku, c.times, A, X, c.keep, Y),
    SINGLE(symv, c.fill, c.n, c.times, A, X, c.keep, Y),
    SINGLE(sbmv, c.fill, c.n, c.k, c.times, A, X, c.keep, Y),
    SINGLE(spmv, c.fill, c.n, c.times, c.a, X, c.keep, Y),
    SINGLE(trmv, TRIANGLE, c.n, A, X),
    SINGLE(trsv, TRIANGLE, c.n, A, X),
    SINGLE(tbmv, TRIANGLE, c.n, c.k, A, X),
    SINGLE(tbsv, TRIANGLE, c.n, c.k, A, X),
    SINGLE(tpmv, TRIANGLE, c.n, c.a, X),
    SINGLE(tpsv, TRIANGLE, c.n, c.a, X),
    SINGLE(ger, c.m, c.n, c.times, X, Y, A),
    SINGLE(syr, c.fill, c.n, c.times, X, A),
    SINGLE(spr, c.fill, c.n, c.times, X, c.a),
    SINGLE(syr2, c.fill, c.n, c.times, X, Y, A),
    SINGLE(spr2, c.fill, c.n, c.times, X, Y, c.a),
    SINGLE(gemm, c.opa, c.opb, c.m, c.n, c.k, c.times, A, B, c.keep, C),
    SINGLE(symm, c.side, c.fill, c.m, c.n, c.times, A, B, c.keep, C),
    SINGLE(syrk, c.fill, c.opa, c.n, c.k, c.times, A, c.keep, C),
    SINGLE(syr2k, c.fill, c.opa, c.n, c.k, c.times, A, B, c.keep, C),
    SINGLE(trmm, c.side, TRIANGLE, c.m, c.n, c.times, A, C),
    SINGLE(trsm, c.side, TRIANGLE, c.m, c.n, c.times, A, C),
};

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  float *v, two = 2;
  cudaMalloc(&v, 8);
  SHOW((cublasSscal(1, 2, v, 1), cublasGetError()));
  SHOW(cublasInit());
  SHOW(cublasInit());
  for (const Routine& routine : kRoutines) vary(routine);
  SHOW(cublasAlloc(0, 4, reinterpret_cast<void**>(&v)));
  SHOW(cublasGetError());
  SHOW(cublasAlloc(2, 4, reinterpret_cast<void**>(&v)));
  SHOW(cublasSetVector(1, 4, &two, 1, v, 1) + cublasSetKernelStream(nullptr));
  SHOW(cublasSdot(1, v, 1, v, 1));
  SHOW((cublasSspr('?', 1, 1, v, 1, v + 1), cublasSscal(1, 2, v, 1), cublasGetError()));
  SHOW((cublasSspr('?', 1, 1, v, 1, v + 1), cublasGetError(), cublasGetError()));
  SHOW(cublasFree(v));
  SHOW(cublasShutdown());
  SHOW(cublasShutdown());
}

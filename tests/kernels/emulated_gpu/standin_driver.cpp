// The driver's calls, with NVIDIA's own declarations. No thread has a context. A module is
// ".version 0\n" and the path of a library from `cuwheel emulate`.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

struct CUfunc_st {
  const char* name;
  size_t parameter_count;
  const size_t* parameter_sizes;
  const char* (*launch)(const unsigned*, const unsigned*, size_t, void**);
};

static CUfunction kernel_at(CUmodule module, size_t index) {
  return reinterpret_cast<CUfunction (*)(size_t)>(dlsym(module, "cuwheel_kernel_at"))(index);
}

CUresult cuCtxGetCurrent(CUcontext* context) { return *context = nullptr, CUDA_SUCCESS; }

CUresult cuCtxSetCurrent(CUcontext context) {
  return puts(context ? "bound" : "unbound"), fflush(stdout), CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  *module =
      static_cast<CUmodule>(dlopen(strchr(static_cast<const char*>(image), '\n') + 1, RTLD_NOW));
  if (*module) return CUDA_SUCCESS;
  if (count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
      options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
    snprintf(static_cast<char*>(values[0]), reinterpret_cast<size_t>(values[1]), "the log");
  }
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule) { return puts("unloaded"), fflush(stdout), CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction* out, CUmodule module, const char* name) {
  for (size_t i = 0; (*out = kernel_at(module, i)); ++i) {
    if (strcmp((*out)->name, name) == 0) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int* out, CUfunction_attribute which, CUfunction) {
  *out = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 512 : 16;
  return which <= CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute which, int) {
  return which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? CUDA_SUCCESS
                                                                  : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream, void** arguments,
                        void**) {
  const unsigned grid[] = {gx, gy, gz}, block[] = {bx, by, bz};
  return function->launch(grid, block, shared, arguments) ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

#ifndef OLD_DRIVER
CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  for (*count = 0; kernel_at(module, *count);) ++*count;
  return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction* out, unsigned count, CUmodule module) {
  for (unsigned i = 0; i < count; ++i) out[i] = kernel_at(module, i);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return *name = function->name, CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t*, size_t* size) {
  if (index >= function->parameter_count) return CUDA_ERROR_INVALID_VALUE;
  return *size = function->parameter_sizes[index], CUDA_SUCCESS;
}
#endif

// The user's kernels, through the driver API.
#include <utility>

#include "cuda/runtime/backend.h"
#include "cuda/runtime/system.h"

namespace ck::cuda {
namespace {

using Handle = void*;
constexpr int kErrorLog = 5, kErrorLogBytes = 6;
constexpr int kMaxThreads = 0, kStaticSharedBytes = 1, kMaxDynamicSharedBytes = 8;
constexpr size_t kSharedWithoutAsking = size_t{48} << 10;

struct Driver {
  Entry<Handle*, const void*, unsigned, int*, void**> load{"cuModuleLoadDataEx"};
  Entry<Handle> unload{"cuModuleUnload"};
  Entry<Handle*, Handle, const char*> get_function{"cuModuleGetFunction"};
  Entry<int*, int, Handle> get_attribute{"cuFuncGetAttribute"};
  Entry<Handle, int, int> set_attribute{"cuFuncSetAttribute"};
  Entry<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cudaStream_t,
        void**, void**>
      launch{"cuLaunchKernel"};
  // These are missing before 12.4.
  Entry<unsigned*, Handle> count_functions{"cuModuleGetFunctionCount"};
  Entry<Handle*, unsigned, Handle> list_functions{"cuModuleEnumerateFunctions"};
  Entry<const char**, Handle> get_name{"cuFuncGetName"};
  Entry<Handle, size_t, size_t*, size_t*> get_parameter{"cuFuncGetParamInfo"};
};

const Driver& driver() {
  static const Driver entries;
  return entries;
}

// Before CUDA 12, selecting a GPU does not bind its context to the thread, as the driver needs.
struct DriverScope : Scope {
  explicit DriverScope(int ordinal) : Scope(ordinal) {
    if (CUDART_VERSION < 12000) check(cudaFree(nullptr), "select the GPU");
  }
};

class CudaModule final : public Module {
 public:
  CudaModule(CudaGpu& gpu, Handle handle)
      : gpu_(gpu),
        handle_(handle),
        code_(gpu.borrow(nullptr, Owner(handle, [&gpu](Handle module) {
                           clean_up(gpu.ordinal, [&] {
                             check(driver().unload.call(module), "unload a module");
                           });
                         }))) {}

  std::vector<std::pair<std::string, std::string>> kernels() override {
    if (!driver().list_functions.call) return {};
    const DriverScope scope(gpu_.ordinal);
    unsigned count = 0;
    check(driver().count_functions.call(&count, handle_), "count the kernels");
    std::vector<Handle> functions(count);
    if (count)
      check(driver().list_functions.call(functions.data(), count, handle_), "list the kernels");
    std::vector<std::pair<std::string, std::string>> names;
    for (Handle function : functions) {
      const char* symbol = nullptr;
      check(driver().get_name.call(&symbol, function), "name a kernel");
      names.emplace_back(symbol, demangled(symbol));
    }
    return names;
  }

  std::optional<Function> find(const std::string& symbol) override {
    const DriverScope scope(gpu_.ordinal);
    Handle handle = nullptr;
    const cudaError_t status = driver().get_function.call(&handle, handle_, symbol.c_str());
    if (status == cudaErrorSymbolNotFound) return std::nullopt;
    check(status, "load a kernel");
    const auto attribute = [&](int which) {
      int value = 0;
      check(driver().get_attribute.call(&value, which, handle), "describe a kernel");
      return value;
    };
    const int shared = std::max<int>(gpu_.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                                     kSharedWithoutAsking);
    const int dynamic = shared - attribute(kStaticSharedBytes);
    if (shared > static_cast<int>(kSharedWithoutAsking)) {
      check(driver().set_attribute.call(handle, kMaxDynamicSharedBytes, dynamic),
            "allow a kernel its shared memory");
    }
    return Function{reinterpret_cast<std::uintptr_t>(handle), parameter_sizes(handle),
                    attribute(kMaxThreads), static_cast<size_t>(dynamic)};
  }

  void launch(const Function& function, Extent grid, Extent block, size_t shared_bytes,
              void** arguments) override {
    const DriverScope scope(gpu_.ordinal);
    code_->use(Access::read);
    check(driver().launch.call(reinterpret_cast<Handle>(function.handle), grid[0], grid[1], grid[2],
                               block[0], block[1], block[2], static_cast<unsigned>(shared_bytes),
                               gpu_.stream(), arguments, nullptr),
          "launch the kernel");
  }

 private:
  static std::optional<std::vector<size_t>> parameter_sizes(Handle function) {
    if (!driver().get_parameter.call) return std::nullopt;
    std::vector<size_t> sizes;
    for (size_t offset = 0, size = 0;; sizes.push_back(size)) {
      const cudaError_t status =
          driver().get_parameter.call(function, sizes.size(), &offset, &size);
      if (status == cudaErrorInvalidValue) return sizes;  // The only way to learn their number.
      check(status, "describe a kernel's parameters");
    }
  }

  CudaGpu& gpu_;
  const Handle handle_;
  const StoragePtr code_;  // Tracked like memory, so that it is unloaded after its last launch.
};

}  // namespace

std::unique_ptr<Module> CudaGpu::load_module(const std::string& image) {
  const DriverScope scope(ordinal);
  char log[4096] = {};
  int options[] = {kErrorLog, kErrorLogBytes};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1)};
  Handle handle = nullptr;
  const cudaError_t status = driver().load.call(&handle, image.c_str(), 2, options, values);
  const auto refuse = [&](const std::string& fix) {
    throw KernelError(std::string("CUDA failed to load the module: ") + cudaGetErrorString(status) +
                      " (" + cudaGetErrorName(status) + "). " + fix + (*log ? "\n" : "") + log);
  };
  if (status == cudaErrorNoKernelImageForDevice) {
    refuse("Build it for sm_" + std::to_string(attribute(cudaDevAttrComputeCapabilityMajor)) +
           std::to_string(attribute(cudaDevAttrComputeCapabilityMinor)) + ", or as PTX.");
  }
  if (status == cudaErrorUnsupportedPtxVersion) {
    refuse("Upgrade the driver, or build it with an older toolkit or as machine code.");
  }
  if (status == cudaErrorInvalidPtx || status == cudaErrorInvalidKernelImage ||
      status == cudaErrorInvalidSource) {
    refuse("Correct it, or build it again.");
  }
  check(status, "load the module");
  return std::make_unique<CudaModule>(*this, handle);
}

}  // namespace ck::cuda

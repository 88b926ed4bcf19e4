// What only a GPU does. cuda/ implements it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/runtime/backend.h"

namespace ck {

struct Matrices {
  const void* data;
  Index batch_stride, row_stride, col_stride;
};

// `batch` products of (m, k) and (k, n), into a contiguous result. Each operand has a stride of 1
// along one axis, and along the other a stride that a BLAS takes as the leading dimension.
struct Product {
  DType dtype;
  Matrices a, b;
  void* out;
  Index batch, m, n, k;
  bool with_cublas;  // Our own kernel takes no float16.
};

// A kernel of the user's.
struct Function {
  std::uintptr_t handle;
  std::optional<std::vector<size_t>> parameter_sizes;  // Drivers before 12.4 cannot tell.
  int max_threads;
  size_t max_shared_bytes;
};

using Extent = std::array<unsigned, 3>;

class Module {
 public:
  virtual ~Module() = default;
  // Each kernel's symbol, with its C++ declaration. Empty where the driver cannot list them.
  virtual std::vector<std::pair<std::string, std::string>> kernels() = 0;
  virtual std::optional<Function> find(const std::string& symbol) = 0;
  virtual void launch(const Function& function, Extent grid, Extent block, size_t shared_bytes,
                      void** arguments) = 0;
};

class Gpu : public Backend {
 public:
  using Backend::Backend;

  // Queues a copy between any two devices, of which this is one.
  virtual void transfer(void* to, const Storage& to_storage, const void* from,
                        const Storage& from_storage, size_t bytes) = 0;
  // Pinned host memory for a batch on its way to the GPU. Null if none is free, or it would not
  // pay.
  virtual Owner lend_pinned(size_t bytes) = 0;
  virtual void enable_peer_access(Gpu& peer) = 0;
  virtual StreamPtr adopt_stream(std::uintptr_t handle, Owner owner) = 0;

  virtual bool has_cublas() = 0;
  virtual void multiply(const Product& work) = 0;

  // Whether search may use them. half_cosines() requires it.
  virtual bool has_tensor_cores() = 0;
  // Both operands are contiguous and padded, and of no more than a batch.
  virtual void half_cosines(Matrix<const Half> queries, Matrix<const Half> vectors,
                            Matrix<float> out) = 0;

  // `image` is PTX, a cubin or a fat binary, and is whole.
  virtual std::unique_ptr<Module> load_module(const std::string& image) = 0;

 protected:
  ~Gpu() = default;
};

}  // namespace ck

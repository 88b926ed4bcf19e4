// DLPack capsules, in both the first form and the versioned one.
#include <cstdint>
#include <string>

#include "bindings/bindings.h"

namespace ck {
namespace {

// The layout of these three is DLPack's ABI.
struct Tensor {
  void* data;
  std::int32_t device_type, device_id;
  std::int32_t rank;
  std::uint8_t type_code, bits;
  std::uint16_t lanes;
  const Index *shape, *strides;
  std::uint64_t byte_offset;
};

struct Plain {
  static constexpr char kName[] = "dltensor", kUsed[] = "used_dltensor";
  Tensor tensor;
  void* context;
  void (*deleter)(Plain*);
};

struct Versioned {
  static constexpr char kName[] = "dltensor_versioned", kUsed[] = "used_dltensor_versioned";
  std::uint32_t major, minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint8_t kInteger = 0, kUnsigned = 1, kFloat = 2, kBool = 6;
constexpr std::uint64_t kReadOnly = 1, kIsCopy = 2;

std::uint8_t type_code(DType dtype) {
  if (is_float(dtype)) return kFloat;
  if (dtype == DType::boolean) return kBool;
  const bool is_unsigned =
      dtype == DType::uint8 || dtype == DType::uint16 || dtype == DType::uint32;
  return is_unsigned ? kUnsigned : kInteger;
}

template <class Managed>
void release(void* pointer) {
  auto* const managed = static_cast<Managed*>(pointer);
  if (managed->deleter) managed->deleter(managed);
}

template <class Managed>
py::object to_capsule(const Array& source, std::pair<int, int> device, std::uint64_t flags) {
  struct Export {
    Array array;
    Managed managed;
  };
  auto held = std::unique_ptr<Export>(new Export{source, {}});
  const Array& array = held->array;
  Managed& managed = held->managed;
  managed.tensor = {array.data,
                    device.first,
                    device.second,
                    array.rank(),
                    type_code(array.dtype),
                    static_cast<std::uint8_t>(8 * item_size(array.dtype)),
                    1,
                    array.shape.begin(),
                    array.strides.begin(),
                    0};
  managed.context = held.get();
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->context); };
  if constexpr (std::is_same_v<Managed, Versioned>) {
    managed.major = 1;
    managed.flags = flags;
  }
  // A consumer renames the capsule when it takes the tensor over.
  PyObject* const capsule = PyCapsule_New(&managed, Managed::kName, [](PyObject* self) {
    const py::error_scope pending;
    if (PyCapsule_IsValid(self, Managed::kName)) {
      release<Managed>(PyCapsule_GetPointer(self, Managed::kName));
    }
  });
  if (!capsule) throw py::error_already_set();
  held.release();
  return py::reinterpret_steal<py::object>(capsule);
}

DType dtype_of(const Tensor& tensor) {
  for (size_t code = 0; code < std::size(kDTypeNames); ++code) {
    const auto dtype = static_cast<DType>(code);
    if (tensor.type_code == type_code(dtype) && tensor.bits == 8 * item_size(dtype) &&
        tensor.lanes == 1) {
      return dtype;
    }
  }
  const char* const kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind = tensor.type_code < std::size(kinds) ? kinds[tensor.type_code] : "other";
  throw TypeError(
      "an array holds bool, int8 to int64, uint8 to uint32 or float16 to float64, not " + kind +
      std::to_string(tensor.bits) + ". Convert it in its own library first.");
}

Dims strides_of(const Tensor& tensor, const Dims& shape) {
  return tensor.strides ? Dims(tensor.strides, tensor.strides + tensor.rank)
                        : contiguous_strides(shape);
}

template <class Managed>
Array from_capsule(PyObject* capsule, Backend& backend) {
  auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
  bool read_only = false;
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1) {
      throw TypeError("the array comes as DLPack " + std::to_string(managed->major) +
                      ", and cukernels reads version 1. Pass it through NumPy.");
    }
    read_only = managed->flags & kReadOnly;
  }
  const Tensor& tensor = managed->tensor;
  const DType dtype = dtype_of(tensor);
  const Dims shape(tensor.shape, tensor.shape + tensor.rank);
  const Dims strides = strides_of(tensor, shape);
  if (PyCapsule_SetName(capsule, Managed::kUsed) != 0) throw py::error_already_set();
  return borrow(backend, static_cast<char*>(tensor.data) + tensor.byte_offset, dtype, shape,
                strides, read_only, owner_needing_gil(managed, release<Managed>));
}

}  // namespace

void bind_dlpack(py::module_& m) {
  m.def("to_dlpack",
        [](const Array& array, std::pair<int, int> device, bool versioned, bool is_copy) {
          const std::uint64_t flags = (array.read_only ? kReadOnly : 0) | (is_copy ? kIsCopy : 0);
          return versioned ? to_capsule<Versioned>(array, device, flags)
                           : to_capsule<Plain>(array, device, flags);
        });
  m.def("from_dlpack", [](py::handle capsule, Backend& backend) {
    PyObject* const object = capsule.ptr();
    if (PyCapsule_IsValid(object, Versioned::kName))
      return from_capsule<Versioned>(object, backend);
    if (PyCapsule_IsValid(object, Plain::kName)) return from_capsule<Plain>(object, backend);
    throw TypeError(
        "__dlpack__ did not return an unused DLPack capsule. Pass the array through NumPy.");
  });
}

}  // namespace ck

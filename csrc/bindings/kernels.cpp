// The user's kernels on a GPU.
#include <string>
#include <vector>

#include "bindings/bindings.h"
#include "core/runtime/gpu.h"

namespace ck {
namespace {

// `values` holds the bytes of each argument, and `arrays` the arrays that they point into.
void launch(Module& module, const Function& function, Extent grid, Extent block,
            size_t shared_bytes, std::vector<std::string> values, const py::tuple& arrays) {
  std::vector<void*> arguments;
  for (std::string& value : values) arguments.push_back(value.data());
  std::vector<const Array*> touched;
  for (py::handle array : arrays) touched.push_back(array_in(array.ptr()));
  without_gil([&] {
    for (const Array* array : touched) {
      array->storage->use(array->read_only ? Access::read : Access::write);
    }
    module.launch(function, grid, block, shared_bytes, arguments.data());
  });
}

}  // namespace

void bind_kernels(py::module_& m) {
  py::class_<Function>(m, "Function", py::module_local())
      .def_readonly("parameter_sizes", &Function::parameter_sizes)
      .def_readonly("max_threads", &Function::max_threads)
      .def_readonly("max_shared_bytes", &Function::max_shared_bytes);

  py::class_<Module>(m, "Module", py::module_local())
      .def("kernels", [](Module& self) { return unlocked([&] { return self.kernels(); }); })
      .def("find",
           [](Module& self, const std::string& symbol) {
             return unlocked([&] { return self.find(symbol); });
           })
      .def("launch", launch);

  m.def("load_module", [](Backend& gpu, const std::string& image) {
    return unlocked([&] { return static_cast<Gpu&>(gpu).load_module(image); });
  });
}

}  // namespace ck

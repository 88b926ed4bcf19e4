#include <ATen/core/Tensor.h>
#include <Python.h>
#include <torch/library.h>

TORCH_LIBRARY(demo, m) { m.def("twice(Tensor x) -> Tensor"); }

TORCH_LIBRARY_IMPL(demo, CPU, m) {
  m.impl("twice", +[](const at::Tensor& x) { return x.add(x); });
}

// Importing the module registers the operator.
PyMODINIT_FUNC PyInit__ops() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_ops", nullptr, -1};
  return PyModule_Create(&definition);
}

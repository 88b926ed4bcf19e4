#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <vector>

#include "saxpy.h"

namespace py = pybind11;

namespace {

using Floats = py::array_t<float, py::array::c_style | py::array::forcecast>;

std::vector<py::ssize_t> shape(const Floats& x) { return {x.shape(), x.shape() + x.ndim()}; }

Floats saxpy_arrays(float a, const Floats& x, const Floats& y) {
  if (shape(x) != shape(y)) throw py::value_error("x and y must have the same shape");
  Floats out(shape(x));
  {
    py::gil_scoped_release other_threads_may_run;
    saxpy(a, x.data(), y.data(), out.mutable_data(), out.size());
  }
  return out;
}

}  // namespace

PYBIND11_MODULE(_core, m) {
  m.def("saxpy", &saxpy_arrays, py::arg("a"), py::arg("x"), py::arg("y"), "a * x + y, in float32.");
}

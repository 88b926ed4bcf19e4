// Python's plain C API, and nothing of the C++ library, which the stand-in for MSVC lacks.
#include <Python.h>

#include "sums.h"

extern "C" long standard_of_c(long);

static PyObject* facts(PyObject*, PyObject*) {
  const int status = launch_scale(nullptr, 1) | launch_shift(nullptr, 1);
  return Py_BuildValue("ilss", status, standard_of_c(__cplusplus), GREETING, greeting_of_kernels());
}

static PyMethodDef methods[] = {{"facts", facts, METH_NOARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods};

// Without PyMODINIT_FUNC, only the link can export it.
extern "C" PyObject* PyInit__core() { return PyModule_Create(&module); }

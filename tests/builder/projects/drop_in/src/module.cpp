// PyTorch's headers would make each build take minutes, and its builder does not require them.
#include <Python.h>

#include "seen.h"

#define JOINED(a, b) a##b
#define INIT(name) JOINED(PyInit_, name)

static PyObject* seen(PyObject*, PyObject*) { return Py_BuildValue("ss", SEEN, seen_by_nvcc()); }

static PyObject* twice(PyObject*, PyObject* value) {
  return PyLong_FromLong(twice_on_the_gpu(static_cast<int>(PyLong_AsLong(value))));
}

static PyMethodDef methods[] = {
    {"seen", seen, METH_NOARGS, nullptr}, {"twice", twice, METH_O, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, EXPANDED(TORCH_EXTENSION_NAME), nullptr, -1,
                             methods};

PyMODINIT_FUNC INIT(TORCH_EXTENSION_NAME)() { return PyModule_Create(&module); }

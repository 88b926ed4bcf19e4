#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "table.h"

std::map<std::string, cudaError_t (*)(const Call&)>& table() {
  static std::map<std::string, cudaError_t (*)(const Call&)> kernels;
  return kernels;
}

namespace {

// launch(name, grid, block, shared_bytes, [bytearray, ...]) gives an error code and its text.
PyObject* launch(PyObject*, PyObject* args) {
  const char* name;
  Call call;
  PyObject* list;
  if (!PyArg_ParseTuple(args, "s(III)(III)nO!", &name, &call.grid.x, &call.grid.y, &call.grid.z,
                        &call.block.x, &call.block.y, &call.block.z, &call.shared, &PyList_Type,
                        &list)) {
    return nullptr;
  }
  for (Py_ssize_t i = 0; i < PyList_Size(list); ++i) {
    PyObject* item = PyList_GetItem(list, i);
    call.arguments.push_back({PyByteArray_AsString(item), size_t(PyByteArray_Size(item))});
  }
  PyThreadState* state = PyEval_SaveThread();
  const cudaError_t error = table().at(name)(call);
  PyEval_RestoreThread(state);
  return Py_BuildValue("ss", cudaGetErrorName(error), cudaGetErrorString(error));
}

PyObject* check(PyObject*, PyObject* subject) {
  return Py_BuildValue("z", check_runtime(PyUnicode_AsUTF8(subject)));
}

PyObject* reset(PyObject*, PyObject*) { return PyLong_FromLong(cudaDeviceReset()); }

PyMethodDef methods[] = {{"launch", launch, METH_VARARGS, nullptr},
                         {"check", check, METH_O, nullptr},
                         {"reset", reset, METH_NOARGS, nullptr},
                         {}};
PyModuleDef module = {
    PyModuleDef_HEAD_INIT, "_core", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__core() { return PyModuleDef_Init(&module); }

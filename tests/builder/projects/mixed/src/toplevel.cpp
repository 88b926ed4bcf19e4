#include <Python.h>

#include "tiny.h"

static PyObject* stamped(PyObject*, PyObject*) {
  return Py_BuildValue("si", backend(), scale(STAMP));
}

static PyMethodDef methods[] = {{"stamped", stamped, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "toplevel", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_toplevel() { return PyModule_Create(&definition); }

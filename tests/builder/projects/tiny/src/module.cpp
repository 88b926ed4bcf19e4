#include <Python.h>

#include "tiny.h"

static PyObject* py_backend(PyObject*, PyObject*) { return PyUnicode_FromString(backend()); }
static PyObject* py_text(PyObject*, PyObject*) { return PyUnicode_FromString(TEXT); }
static PyObject* py_scale(PyObject*, PyObject* x) {
  return PyLong_FromLong(scale(PyLong_AsLong(x)));
}

static PyMethodDef methods[] = {{"backend", py_backend, METH_NOARGS, nullptr},
                                {"text", py_text, METH_NOARGS, nullptr},
                                {"scale", py_scale, METH_O, nullptr},
                                {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods};

PyMODINIT_FUNC PyInit__core() { return PyModule_Create(&definition); }

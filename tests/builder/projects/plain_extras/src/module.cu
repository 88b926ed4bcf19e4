#include <Python.h>

// twin.cu has variables of the same names.
__device__ int state;
namespace inner {
__constant__ float table[4];
}
__global__ void first() { state = inner::table[0]; }

extern "C" int counting_answer();
extern "C" int twin_answer();

static PyObject* answer(PyObject*, PyObject*) {
  return PyLong_FromLong(counting_answer() + twin_answer());
}

static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods};

PyMODINIT_FUNC PyInit__core() { return PyModule_Create(&module); }

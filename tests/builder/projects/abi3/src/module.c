#include <Python.h>

_Static_assert(Py_LIMITED_API == 0x030A0000, "the wheel's tag sets the ABI");

const char* demo_backend(void);
int demo_scale(int x);

static PyObject* backend(PyObject* self, PyObject* none) {
  return PyUnicode_FromString(demo_backend());
}

static PyObject* scale(PyObject* self, PyObject* x) {
  return PyLong_FromLong(demo_scale(PyLong_AsLong(x)));
}

static PyMethodDef methods[] = {{"backend", backend, METH_NOARGS}, {"scale", scale, METH_O}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "demo._core", NULL, 0, methods};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }

#include <Python.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "plain", NULL, -1};

PyMODINIT_FUNC PyInit_plain(void) {
  PyObject* module = PyModule_Create(&definition);
  if (module) PyModule_AddIntConstant(module, "stamp", STAMP);
  return module;
}

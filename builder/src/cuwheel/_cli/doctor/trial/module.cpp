// The extension that `cuwheel doctor` builds. It is never imported.
#include <Python.h>

#ifdef CUWHEEL_WITH_CUDA
int launch();
#else
static int launch() { return 0; }
#endif

PyMODINIT_FUNC PyInit_trial() { return PyLong_FromLong(launch()); }

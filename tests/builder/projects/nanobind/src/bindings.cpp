#include <nanobind/nanobind.h>

#include "tiny.h"

NB_MODULE(_core, m) {
  m.def("backend", &backend);
  m.def("scale", &scale);
}

// These files compile as one, because each would spend most of its time on the same parts of
// pybind11. So their private names must differ. array_type.cpp stays apart: it is the path of every
// small operation, and the compiler inlines less in a large unit.
#include "bindings/arrays.cpp"
#include "bindings/devices.cpp"
#include "bindings/dlpack.cpp"
#include "bindings/gil.cpp"
#include "bindings/graphs.cpp"
#include "bindings/kernels.cpp"
#include "bindings/module.cpp"
#include "bindings/search.cpp"

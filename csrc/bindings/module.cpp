#include "bindings/bindings.h"
#include "core/runtime/errors.h"
#include "core/runtime/thread_pool.h"
#include "cpu/runtime/instruction_set.h"

namespace ck {
namespace {

// The name of the error's class in cukernels, or null.
const char* own_name(const std::exception& error) {
  if (dynamic_cast<const NoDeviceError*>(&error)) return "NoDeviceError";
  if (dynamic_cast<const KernelError*>(&error)) return "KernelError";
  if (dynamic_cast<const OutOfMemoryError*>(&error)) return "OutOfMemoryError";
  if (dynamic_cast<const std::bad_alloc*>(&error)) return "OutOfMemoryError";
  return nullptr;
}

void translate_error(std::exception_ptr failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    if (!own_name(error) && !dynamic_cast<const TypeError*>(&error)) throw;
    set_error(error);
  }
}

}  // namespace

void set_error(const std::exception& error) {
  if (const char* name = own_name(error)) {
    PyErr_SetString(py::module_::import("cukernels._errors").attr(name).ptr(), error.what());
  } else if (dynamic_cast<const TypeError*>(&error)) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } else {
    const bool is_argument = dynamic_cast<const std::invalid_argument*>(&error);
    PyErr_SetString(is_argument ? PyExc_ValueError : PyExc_RuntimeError, error.what());
  }
}

}  // namespace ck

PYBIND11_MODULE(_core, m) {
  py::register_local_exception_translator(ck::translate_error);
  // pybind11 loads NumPy's API at first use and drops the GIL to do it, in the way that
  // without_gil() exists to avoid. Import is a safe time.
  py::dtype::of<float>();
  const py::object main_thread = py::module_::import("threading").attr("main_thread")();
  ck::set_main_thread(main_thread.attr("ident").cast<unsigned long>());

  m.def("thread_count", ck::thread_count);
  m.def("instruction_sets", ck::cpu::instruction_sets);
  m.def("instruction_set", ck::cpu::instruction_set_name);
  m.def("use_instruction_set", ck::cpu::use_instruction_set);

  ck::bind_devices(m);
  ck::bind_array_type(m);
  ck::bind_arrays(m);
  ck::bind_dlpack(m);
  ck::bind_graphs(m);
  ck::bind_kernels(m);
  ck::bind_search(m);
}

// The base class of ck.Array. It is written against Python's own API because pybind11's dispatch
// would take longer than adding two small arrays does.
#include <new>

#include "bindings/bindings.h"
#include "core/array/arithmetic.h"

namespace ck {
namespace {

struct ArrayObject {
  PyObject head;
  alignas(Array) char bytes[sizeof(Array)];

  Array& array() { return *std::launder(reinterpret_cast<Array*>(bytes)); }
};

PyTypeObject* array_class = nullptr;  // ck.Array, which the package derives and hands back.

const Array& self_of(PyObject* self) { return reinterpret_cast<ArrayObject*>(self)->array(); }

void destroy(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  // An owner's release can run Python code, which must not see an error that is on its way up.
  std::optional<py::error_scope> pending;
  if (PyErr_Occurred()) pending.emplace();
  reinterpret_cast<ArrayObject*>(self)->array().~Array();
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* refuse_to_construct(PyTypeObject*, PyObject*, PyObject*) {
  PyErr_SetString(PyExc_TypeError, "make an Array with ck.asarray, zeros, ones, full or empty.");
  return nullptr;
}

// Giving up the GIL costs more than a little work on the CPU does.
bool is_quick(const Array* const* inputs, int count) {
  Index most = 1;
  for (int i = 0; i < count; ++i) {
    if (inputs[i]->backend().device || inputs[i]->size() > 4096) return false;
    if (i == 0 || inputs[i]->shape != inputs[0]->shape) most *= inputs[i]->size();
  }
  return most <= 4096;
}

// With `target`, which holds the first input, the result is written there.
PyObject* run(const Program& program, const Array* const* inputs, int count,
              PyObject* target = nullptr) {
  try {
    const bool quick = is_quick(inputs, count);
    if (!target) {
      const auto work = [&] { return evaluate(program, inputs, count); };
      return wrap(quick ? work() : unlocked(work));
    }
    const auto work = [&] { update(program, inputs, count); };
    quick ? work() : without_gil(work);
    return Py_NewRef(target);
  } catch (const std::exception& error) {
    set_error(error);
    return nullptr;
  }
}

bool holds_floats(const Array* array) { return array && is_float(array->dtype); }

// Floats, with arrays and Python's numbers, are computed here. The package does the rest.
template <Op kOp, bool kInPlace = false>
PyObject* binary(PyObject* a, PyObject* b) {
  const Array* const inputs[] = {array_in(a), array_in(b)};
  PyObject* const target = kInPlace ? a : nullptr;
  const bool gives_floats = holds_floats(inputs[0]) || (!kInPlace && holds_floats(inputs[1]));
  if (gives_floats && inputs[0] && inputs[1]) {
    const Instruction step{kOp, 0, 0, 1};
    return run({&step, 1, nullptr, 0}, inputs, 2, target);
  }
  const bool on_left = inputs[0];
  PyObject* const other = on_left ? b : a;
  // NumPy's float64 derives from float, but unlike a float it decides the result's type.
  if (!gives_floats || (!PyFloat_CheckExact(other) && !PyLong_Check(other))) {
    return PyObject_CallMethod(on_left ? a : b, "_operate", "iOOi", static_cast<int>(kOp), a, b,
                               int{kInPlace});
  }
  double number = PyFloat_AsDouble(other);
  if (number == -1 && PyErr_Occurred()) return nullptr;
  // As in NumPy, a number takes the array's type before it is used.
  if (inputs[!on_left]->dtype == DType::float16) number = widen(narrow(number));
  const Instruction step =
      on_left ? Instruction{kOp, 0, 0, kMaxSlots} : Instruction{kOp, 0, kMaxSlots, 0};
  return run({&step, 1, &number, 1}, inputs + !on_left, 1, target);
}

template <Op kOp>
PyObject* unary(PyObject* self) {
  const Array* const input = &self_of(self);
  if (!holds_floats(input))
    return PyObject_CallMethod(self, "_apply", "iO", static_cast<int>(kOp), self);
  const Instruction step{kOp, 0, 0, 0};
  return run({&step, 1, nullptr, 0}, &input, 1);
}

PyMethodDef methods[] = {
    {"_relu", [](PyObject* self, PyObject*) { return unary<Op::relu>(self); }, METH_NOARGS,
     nullptr},
    {},
};

template <class Function>
PyType_Slot slot(int which, Function* function) {
  return {which, reinterpret_cast<void*>(function)};
}

}  // namespace

const Array* array_in(PyObject* object) {
  return Py_TYPE(object) == array_class ? &self_of(object) : nullptr;
}

PyObject* wrap(Array&& array) {
  PyObject* const object = array_class->tp_alloc(array_class, 0);
  if (object) new (reinterpret_cast<ArrayObject*>(object)->bytes) Array(std::move(array));
  return object;
}

void bind_array_type(py::module_& m) {
  PyType_Slot slots[] = {
      slot(Py_tp_new, refuse_to_construct),
      slot(Py_tp_dealloc, destroy),
      slot(Py_tp_methods, methods),
      slot(Py_nb_add, binary<Op::add>),
      slot(Py_nb_subtract, binary<Op::subtract>),
      slot(Py_nb_multiply, binary<Op::multiply>),
      slot(Py_nb_true_divide, binary<Op::divide>),
      slot(Py_nb_inplace_add, binary<Op::add, true>),
      slot(Py_nb_inplace_subtract, binary<Op::subtract, true>),
      slot(Py_nb_inplace_multiply, binary<Op::multiply, true>),
      slot(Py_nb_inplace_true_divide, binary<Op::divide, true>),
      slot(Py_nb_negative, unary<Op::negative>),
      {},
  };
  PyType_Spec spec{"cukernels._core.ArrayBase", sizeof(ArrayObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  const auto base = py::reinterpret_steal<py::object>(PyType_FromSpec(&spec));
  if (!base) throw py::error_already_set();
  m.attr("ArrayBase") = base;
  m.def("set_array_class",
        [](py::type type) { array_class = reinterpret_cast<PyTypeObject*>(type.release().ptr()); });
}

}  // namespace ck

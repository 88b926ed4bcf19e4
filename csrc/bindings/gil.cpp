#include "bindings/gil.h"

#include <pybind11/pybind11.h>

#include <atomic>
#include <memory>

#include "core/runtime/interrupt.h"

namespace ck {
namespace {

struct Abandoned {
  void* object;
  void (*release)(void*);
  Abandoned* next;
};

// A list without a lock, which a fork could copy while it is held.
std::atomic<Abandoned*> abandoned{nullptr};

int release_pending(void*) {
  release_abandoned();
  return 0;
}

unsigned long main_thread = 0;

}  // namespace

thread_local PyThreadState* released_state = nullptr;

void set_main_thread(unsigned long identifier) { main_thread = identifier; }

void check_interrupt() {
  using Clock = std::chrono::steady_clock;
  PyThreadState* const state = released_state;
  if (!state || PyThread_get_thread_ident() != main_thread) return;
  // Taking the GIL from a busy thread costs milliseconds.
  static Clock::time_point next;
  if (Clock::now() < next) return;
  PyEval_RestoreThread(state);
  std::exception_ptr raised;
  if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(pybind11::error_already_set());
  released_state = PyEval_SaveThread();
  next = Clock::now() + std::chrono::milliseconds(50);
  if (raised) std::rethrow_exception(raised);
}

Owner owner_needing_gil(void* object, void (*release)(void*)) {
  return Owner(object, [release](void* held) {
    if (!Py_IsInitialized()) return;
    if (PyGILState_Check()) return release(held);
    Abandoned* earlier = abandoned;
    auto* const entry = new Abandoned{held, release, earlier};
    while (!abandoned.compare_exchange_weak(earlier, entry)) entry->next = earlier;
    if (!earlier) Py_AddPendingCall(release_pending, nullptr);
  });
}

Owner keep_alive(PyObject* object) {
  Py_INCREF(object);
  return owner_needing_gil(object, [](void* held) { Py_DECREF(static_cast<PyObject*>(held)); });
}

void release_abandoned() {
  for (Abandoned* next = abandoned ? abandoned.exchange(nullptr) : nullptr; next;) {
    const std::unique_ptr<Abandoned> entry(next);
    next = entry->next;
    entry->release(entry->object);
  }
}

}  // namespace ck

#pragma once

#include <Python.h>

#include <chrono>
#include <exception>
#include <thread>

#include "core/runtime/stream.h"

namespace ck {

// Calls release(object) when the last copy goes. That takes the GIL, and a thread without it must
// not wait for it, so it leaves the call for a thread that has it.
Owner owner_needing_gil(void* object, void (*release)(void*));

// Keeps a Python object alive in that way.
Owner keep_alive(PyObject* object);

// Makes the calls that were left. The caller has the GIL.
void release_abandoned();

// Tells check_interrupt() which thread handles signals.
void set_main_thread(unsigned long identifier);

// This thread's state while it is inside without_gil(), else null.
extern thread_local PyThreadState* released_state;

// Runs `work` with the GIL released.
//
// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its
// stack. That aborts inside py::gil_scoped_release's destructor, and further up it would free
// Python objects without the GIL. Such a thread sleeps here instead, as it does from 3.14 on.
template <class Work>
void without_gil(const Work& work) {
  struct SleepIfUnwound {
    bool unwound = true;
    ~SleepIfUnwound() {
      while (unwound) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  };

  std::exception_ptr failure;
  PyThreadState* const state = released_state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  released_state = nullptr;
  SleepIfUnwound guard;
  PyEval_RestoreThread(state);
  guard.unwound = false;
  release_abandoned();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ck

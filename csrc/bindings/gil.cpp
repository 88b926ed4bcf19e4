#include "bindings/gil.h"

#include <atomic>
#include <memory>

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

}  // namespace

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

#include "core/runtime/stream.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/runtime/backend.h"

namespace ck {
namespace {

// Null while the thread is in no block. It has no destructor, because Windows would run that under
// the loader's lock, where CUDA must not be called, and mingw-w64 after freeing the variable.
thread_local std::vector<StreamPtr>* entered = nullptr;

}  // namespace

void Stream::follow(const Stream& other) const {
  if (same_as(other)) return;
  const auto event = other.backend.make_event(/*timed=*/false);
  event->record(other);
  wait(*event);
}

void push_stream(StreamPtr stream) {
  if (!entered) entered = new std::vector<StreamPtr>;
  entered->push_back(std::move(stream));
}

void pop_stream(const StreamPtr& stream) {
  if (!entered) return;
  const auto found = std::find(entered->rbegin(), entered->rend(), stream);
  if (found != entered->rend()) entered->erase(found.base() - 1);
  if (entered->empty()) delete std::exchange(entered, nullptr);
}

const StreamPtr& current_stream(Backend& backend) {
  if (!entered) return backend.default_stream();
  for (auto stream = entered->rbegin(); stream != entered->rend(); ++stream) {
    if (&(*stream)->backend == &backend) return *stream;
  }
  return backend.default_stream();
}

}  // namespace ck

#include "core/runtime/stream.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/runtime/backend.h"

namespace ck {
namespace {

thread_local std::vector<StreamPtr> entered;

}  // namespace

void Stream::follow(const Stream& other) const {
  if (same_as(other)) return;
  const auto event = other.backend.make_event(/*timed=*/false);
  event->record(other);
  wait(*event);
}

void push_stream(StreamPtr stream) { entered.push_back(std::move(stream)); }

void pop_stream(const StreamPtr& stream) {
  const auto found = std::find(entered.rbegin(), entered.rend(), stream);
  if (found != entered.rend()) entered.erase(found.base() - 1);
}

const StreamPtr& current_stream(Backend& backend) {
  for (auto stream = entered.rbegin(); stream != entered.rend(); ++stream) {
    if (&(*stream)->backend == &backend) return *stream;
  }
  return backend.default_stream();
}

}  // namespace ck

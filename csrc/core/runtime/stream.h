// Queues of work on a device, and marks in them.
#pragma once

#include <cstdint>
#include <memory>

namespace ck {

class Backend;
class Stream;

using StreamPtr = std::shared_ptr<const Stream>;

// Keeps something of another library's alive.
using Owner = std::shared_ptr<void>;

// As in CUDA, an event that was never recorded is done.
class Event {
 public:
  explicit Event(Backend& backend) : backend(backend) {}
  virtual ~Event() = default;

  virtual void record(const Stream& stream) = 0;
  virtual bool done() const = 0;
  virtual void synchronize() const = 0;
  // Both are timed, recorded and done, and on one device.
  virtual double milliseconds_since(const Event& start) const = 0;

  Backend& backend;
};

class Stream {
 public:
  Stream(Backend& backend, std::uintptr_t handle) : backend(backend), handle(handle) {}
  virtual ~Stream() = default;

  virtual bool done() const = 0;
  virtual void synchronize() const = 0;
  // Later work here waits for the event, which may be of any device.
  virtual void wait(const Event& event) const = 0;

  // Later work here waits for what `other` holds now.
  void follow(const Stream& other) const;

  bool same_as(const Stream& other) const {
    return &backend == &other.backend && handle == other.handle;
  }

  Backend& backend;
  const std::uintptr_t handle;  // A cudaStream_t. The default stream's is 0.
};

// Each thread has a stack of streams. Work on a device goes to the topmost that is on it.
void push_stream(StreamPtr stream);
void pop_stream(const StreamPtr& stream);  // A generator can leave from below the top.
const StreamPtr& current_stream(Backend& backend);

}  // namespace ck

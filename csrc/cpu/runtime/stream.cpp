// Work on the CPU is over when its call returns, so a stream is always idle.
#include <atomic>
#include <chrono>

#include "cpu/runtime/backend.h"

namespace ck::cpu {
namespace {

using Clock = std::chrono::steady_clock;

class CpuEvent final : public Event {
 public:
  using Event::Event;
  void record(const Stream&) override { time_ = Clock::now(); }
  bool done() const override { return true; }
  void synchronize() const override {}
  double milliseconds_since(const Event& start) const override {
    const Clock::time_point then = static_cast<const CpuEvent&>(start).time_;
    return std::chrono::duration<double, std::milli>(time_.load() - then).count();
  }

 private:
  std::atomic<Clock::time_point> time_{Clock::time_point()};
};

class CpuStream final : public Stream {
 public:
  explicit CpuStream(Backend& backend) : Stream(backend, 0) {}
  bool done() const override { return true; }
  void synchronize() const override {}
  void wait(const Event& event) const override { event.synchronize(); }
};

}  // namespace

Cpu::Cpu() : Backend(std::nullopt), default_stream_(make_stream()) {}

StreamPtr Cpu::make_stream() { return std::make_shared<CpuStream>(*this); }

std::unique_ptr<Event> Cpu::make_event(bool) { return std::make_unique<CpuEvent>(*this); }

Backend& backend() {
  static Cpu* const cpu = new Cpu();
  return *cpu;
}

}  // namespace ck::cpu

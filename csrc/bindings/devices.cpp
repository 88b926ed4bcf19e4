// Devices, their pools, streams and events. Any call into CUDA can block, so none holds the GIL.
#include "bindings/bindings.h"
#include "core/runtime/nvtx.h"
#include "cuda/entry_points.h"

namespace ck {
namespace {

Backend& backend_of(Device device) { return device ? cuda::gpu(*device) : cpu::backend(); }

py::tuple properties(int ordinal) {
  const GpuProperties found = unlocked([&] { return cuda::properties(ordinal); });
  return py::make_tuple(found.name, found.compute_capability, found.total_memory,
                        found.multiprocessors);
}

void bind_backend(py::module_& m) {
  py::class_<Backend, std::unique_ptr<Backend, py::nodelete>>(m, "Backend", py::module_local())
      .def("memory_info",
           [](Backend& self) {
             const MemoryInfo info = unlocked([&] { return self.memory_info(); });
             return std::pair(info.free, info.total);
           })
      .def("used_bytes", [](Backend& self) { return self.budget.used.load(); })
      .def("peak_bytes", [](Backend& self) { return self.budget.peak.load(); })
      .def("cached_bytes",
           [](Backend& self) { return unlocked([&] { return self.cached_bytes(); }); })
      .def("release_cache", [](Backend& self) { without_gil([&] { self.release_cache(); }); })
      .def("limit",
           [](Backend& self) {
             const size_t limit = self.budget.limit;
             return limit == kNoLimit ? std::nullopt : std::optional(limit);
           })
      .def("set_limit",
           [](Backend& self, std::optional<size_t> bytes) {
             without_gil([&] { self.set_limit(bytes.value_or(kNoLimit)); });
           })
      .def("synchronize", [](Backend& self) { without_gil([&] { self.synchronize(); }); })
      .def("enable_peer_access",
           [](Backend& self, Backend& peer) {
             without_gil(
                 [&] { static_cast<Gpu&>(self).enable_peer_access(static_cast<Gpu&>(peer)); });
           })
      .def("current_stream", [](Backend& self) { return StreamRef{current_stream(self)}; })
      .def("make_stream",
           [](Backend& self) { return StreamRef{unlocked([&] { return self.make_stream(); })}; })
      .def(
          "adopt_stream",
          [](Backend& self, std::uintptr_t handle, py::handle owner) {
            return StreamRef{static_cast<Gpu&>(self).adopt_stream(handle, keep_alive(owner.ptr()))};
          })
      .def("make_event",
           [](Backend& self) { return unlocked([&] { return self.make_event(true); }); });
}

void bind_streams(py::module_& m) {
  py::class_<Event>(m, "Event", py::module_local())
      .def("record",
           [](Event& self, const StreamRef& on) { without_gil([&] { self.record(*on.stream); }); })
      .def("done", [](Event& self) { return unlocked([&] { return self.done(); }); })
      .def("synchronize", [](Event& self) { without_gil([&] { self.synchronize(); }); })
      .def("milliseconds_since", [](Event& self, Event& start) {
        return unlocked([&] { return self.milliseconds_since(start); });
      });

  py::class_<StreamRef>(m, "Stream", py::module_local())
      .def("handle", [](StreamRef& self) { return self.stream->handle; })
      .def("identity",
           [](StreamRef& self) {
             // Every stream of the CPU has handle 0.
             const Stream& stream = *self.stream;
             const auto address = reinterpret_cast<std::uintptr_t>(&stream);
             return std::pair(stream.backend.device,
                              stream.backend.device ? stream.handle : address);
           })
      .def("done", [](StreamRef& self) { return unlocked([&] { return self.stream->done(); }); })
      .def("synchronize", [](StreamRef& self) { without_gil([&] { self.stream->synchronize(); }); })
      .def("wait",
           [](StreamRef& self, Event& event) { without_gil([&] { self.stream->wait(event); }); })
      .def("follow",
           [](StreamRef& self, StreamRef& other) {
             without_gil([&] { self.stream->follow(*other.stream); });
           })
      .def("push", [](StreamRef& self) { push_stream(self.stream); })
      .def("pop", [](StreamRef& self) { pop_stream(self.stream); });
}

}  // namespace

void bind_devices(py::module_& m) {
  Py_AtExit(cuda::prepare_for_exit);
  bind_streams(m);
  bind_backend(m);
  m.def(
      "backend", [](Device device) { return unlocked([&] { return &backend_of(device); }); },
      py::return_value_policy::reference);
  m.def("gpu_count", [] { return unlocked(cuda::gpu_count); });
  m.def("driver_version", [] { return unlocked(cuda::driver_version); });
  m.def("properties", properties);
  m.def("can_access_peer", [](int ordinal, int peer) {
    return unlocked([&] { return cuda::can_access_peer(ordinal, peer); });
  });
  m.def("gpu_holding", [](std::uintptr_t data) {
    return unlocked([&] { return cuda::gpu_holding(reinterpret_cast<void*>(data)); });
  });
  m.def("use_cublas", cuda::use_cublas);
  m.def("has_ranges", has_ranges);
  m.def("push_range", push_range);
  m.def("pop_range", pop_range);
}

}  // namespace ck

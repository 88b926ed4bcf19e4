// The checker of a `check` build: what ../include/cuwheel/check.h declares, and the hooks.
//
// The .cu files are compiled with -fsanitize=thread, which puts a call before each access. This
// file is not, and takes the place of ThreadSanitizer's library, which knows nothing of blocks.
#include "wrappers.h"

namespace cuwheel::check {

// Before the module's file can be replaced, and before any of its static objects allocates.
__attribute__((constructor(101))) static void start() {
  const Inside inside;
  image();
  Timeline::create();
  pthread_atfork(Locked::acquire, Locked::release, Locked::release);
}

__attribute__((destructor(101))) static void finish() { Reporter::fail_process(); }

void begin_launch(Grid& grid) { Session::get().begin(grid); }
void end_launch() { Session::get().end(); }
void join(Block& block) { Worker::own().join(block); }
void part() { Worker::own().part(); }
Worker& worker() { return *Worker::current(); }
void suspend() { Worker::current()->suspend(); }

void begin_block(uint64_t index) {
  Worker& worker = *Worker::current();
  worker.races.begin_block();
  worker.clock.begin_block(index);
  worker.shared.begin_block();
  if (worker.clock.ran_out) {
    Session::get().grid->fault.set(cudaErrorLaunchTimeout,
                                   "the check has run out of clock ticks. Test less in a process");
  }
}

void resume(unsigned thread, const void* stack, size_t stack_bytes) {
  Worker& worker = *Worker::current();
  worker.races.leave_thread();
  worker.clock.switch_to(thread);
  worker.exempt = {uintptr_t(stack), stack_bytes};
}

CUWHEEL_OUTLINE static bool finish_thread(Worker& worker) {
  Block& block = *worker.block;
  if (block.interleaved) return false;
  uint3& at = *block.thread_index;
  if (++at.x == block.size.x) {
    at.x = 0;
    if (++at.y == block.size.y) {
      at.y = 0;
      if (++at.z == block.size.z) return worker.suspend(), false;
    }
  }
  worker.races.leave_thread();
  worker.clock.switch_to(worker.clock.thread() + 1);
  return true;
}

bool next_thread(Worker& worker) {
  Block& block = *worker.block;
  unsigned& x = block.thread_index->x;
  if (block.interleaved || x + 1 == block.size.x || worker.races.has_loose_ends() ||
      worker.clock.has_loose_ends()) {
    return finish_thread(worker);
  }
  ++x, worker.clock.stamp = worker.clock.stamp + kOneThread;
  return true;
}

void pass_barrier() { Worker::current()->clock.pass_barrier(); }
void pass_grid_barrier() { Worker::current()->clock.pass_grid_barrier(); }
void meet(unsigned warp, unsigned lanes) { Worker::current()->clock.meet(warp, lanes); }
void wait() { Worker::current()->races.note_wait(); }

void* allocate(size_t bytes, bool starts_unset) {
  return allocate_region(bytes, "an allocation", starts_unset, Trace::here());
}

void enrol(const void* memory, size_t bytes) { borrow_region(memory, bytes, "registered memory"); }

void release(const void* memory) {
  const Trace trace = Trace::here();
  const Locked lock;
  if (Region* region = Regions::get().holding(uintptr_t(memory))) {
    region->freed_at = trace;
    Regions::get().remove(*region);
  }
}

void copied(void* to, const void* from, size_t bytes) {
  note_copy({uintptr_t(to), bytes}, uintptr_t(from));
}

void* shared(unsigned& slot, size_t bytes, const char* name, bool is_global) {
  Worker* worker = Worker::current();
  return (worker ? *worker : Worker::own()).shared.declare(slot, bytes, name, is_global);
}

bool is_shared(const void* pointer) {
  for (const Region* region : Worker::current()->shared.regions()) {
    if (region->distance(uintptr_t(pointer)) <= 1) return true;
  }
  return false;
}

}  // namespace cuwheel::check

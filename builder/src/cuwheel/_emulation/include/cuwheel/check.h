// What the emulation tells the checker of a `check` build, which is in ../../check.
//
// Other code of the emulation needs none of this. Its accesses to device memory are checked and
// put down to the user's line, its own state may be anywhere, and what it writes on the host counts
// as set.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "qualifiers.h"

#ifdef CUWHEEL_CHECK
#define CUWHEEL_TELL(call) ::cuwheel::check::call
// For speed only: a function that is inlined takes on its caller's instrumentation.
#define CUWHEEL_UNCHECKED __attribute__((noinline, no_sanitize("thread", "undefined")))
#define CUWHEEL_UNCHECKED_INLINE CUWHEEL_UNCHECKED
#else
#define CUWHEEL_TELL(call) void(0)
#define CUWHEEL_UNCHECKED CUWHEEL_OUTLINE
#define CUWHEEL_UNCHECKED_INLINE CUWHEEL_INLINE
#endif

#ifdef CUWHEEL_CHECK
namespace cuwheel CUWHEEL_PRIVATE {

class Block;
struct Grid;

namespace check {

class Worker;
Worker& worker();

void begin_launch(Grid& grid);
void end_launch();
// A system thread starts and stops working on it.
void join(Block& block);
void part();
void begin_block(uint64_t index);
// Nothing is checked from `suspend` to `resume`.
void suspend();
void resume(unsigned thread, const void* stack, size_t stack_bytes);
// Steps threadIdx on, unless the block has ended or is interleaved.
bool next_thread(Worker& worker);

void pass_barrier();
void pass_grid_barrier();
void meet(unsigned warp, unsigned lanes);
// The thread is in a loop that may be waiting for another.
void wait();

void* allocate(size_t bytes, bool starts_unset);
void enrol(const void* memory, size_t bytes);
void release(const void* memory);
// Data can look unset by chance. `from` is null for data that was computed.
void copied(void* to, const void* from, size_t bytes);

// The rewriter makes each static __shared__ variable a reference to this.
__attribute__((assume_aligned(1024))) void* shared(unsigned& slot, size_t bytes, const char* name,
                                                   bool is_global);
bool is_shared(const void* pointer);

}  // namespace check
}  // namespace cuwheel CUWHEEL_PRIVATE
#endif

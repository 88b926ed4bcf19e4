#include "cuda/runtime/upload.h"

#include "core/runtime/matrix.h"
#include "core/runtime/past_cache.h"
#include "core/runtime/thread_pool.h"

namespace ck::cuda {
namespace {

constexpr size_t kSlotBytes = size_t{8} << 20, kSlots = 2, kTaskBytes = size_t{128} << 10;

void copy_with_threads(char* to, const char* from, size_t bytes) {
  parallel_for(ceil_div(bytes, kTaskBytes), [&](size_t task) {
    const size_t at = task * kTaskBytes;
    copy_past_cache(to + at, from + at, std::min(kTaskBytes, bytes - at));
  });
}

}  // namespace

// Threads fill one slot of a pinned room while the GPU empties the other.
bool upload_in_pieces(CudaGpu& gpu, void* to, const void* from, size_t bytes) {
  if (bytes < kSlots * kSlotBytes || thread_count() < 2 || !is_pageable(from)) return false;
  const Owner room = gpu.lend_pinned(kSlots * kSlotBytes);
  if (!room) return false;
  const StreamPtr stream = current_stream(gpu);
  const std::unique_ptr<Event> emptied[kSlots] = {gpu.make_event(false), gpu.make_event(false)};
  try {
    for (size_t piece = 0, at = 0; at < bytes; ++piece, at += kSlotBytes) {
      const size_t slot = piece % kSlots, size = std::min(kSlotBytes, bytes - at);
      char* const pinned = static_cast<char*>(room.get()) + slot * kSlotBytes;
      if (piece >= kSlots) emptied[slot]->synchronize();
      copy_with_threads(pinned, static_cast<const char*>(from) + at, size);
      check(cudaMemcpyAsync(static_cast<char*>(to) + at, pinned, size, cudaMemcpyHostToDevice,
                            gpu.stream()),
            "copy an array");
      emptied[slot]->record(*stream);
    }
  } catch (...) {
    ignore(cudaStreamSynchronize(gpu.stream()));  // Before another call gets the room.
    throw;
  }
  stream->synchronize();
  return true;
}

}  // namespace ck::cuda

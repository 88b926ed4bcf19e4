// Memory from CUDA's stream-ordered pool is freed on a stream. Every other kind waits in a list
// until the work on it is done.
#include <cstdint>
#include <utility>

#include "cuda/runtime/backend.h"
#include "cuda/runtime/upload.h"

namespace ck::cuda {
namespace {

class GpuStorage final : public Storage {
 public:
  GpuStorage(CudaGpu& gpu, Memory memory, size_t bytes) : Storage(gpu, memory), bytes_(bytes) {}

  ~GpuStorage() override {
    auto& gpu = static_cast<CudaGpu&>(backend);
    clean_up(gpu.ordinal, [&] {
      if (owner) {
        gpu.release_after(last_stream(), std::move(owner));
      } else if (data) {
        gpu.recycle(data, bytes_, last_stream());
      }
    });
  }

  Charge charge;
  Owner owner;  // Null for the pool's memory.

 private:
  const size_t bytes_;
};

void keep_up_to(cudaMemPool_t pool, std::uint64_t bytes) {
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes), "set up the pool");
}

// Asking for more than is free can hang a GPU. Pages that were never touched still count as free,
// so all that we hold is subtracted.
cudaError_t allocate_unified(CudaGpu& gpu, void** data, size_t bytes) {
  const size_t free = gpu.memory_info().free;
  const bool fits = (gpu.unified_bytes += bytes) <= free;
  const cudaError_t status = fits ? cudaMallocManaged(data, bytes) : cudaErrorMemoryAllocation;
  if (status != cudaSuccess) gpu.unified_bytes -= bytes;
  return status;
}

}  // namespace

MemoryInfo CudaGpu::memory_info() {
  const Scope scope(ordinal);
  MemoryInfo info{};
  check(cudaMemGetInfo(&info.free, &info.total), "measure the GPU's memory");
  return info;
}

cudaMemPool_t CudaGpu::pool() {
  if (pool_) return pool_;
  std::lock_guard lock(mutex_);
  if (!pool_sought_ && attribute(cudaDevAttrMemoryPoolsSupported)) {
    // A pool of our own, so that its settings do not reach other libraries.
    cudaMemPoolProps settings{};
    settings.allocType = cudaMemAllocationTypePinned;
    settings.location.type = cudaMemLocationTypeDevice;
    settings.location.id = ordinal;
    cudaMemPool_t created = nullptr;
    check(cudaMemPoolCreate(&created, &settings), "create a memory pool");
    keep_up_to(created, budget.limit);
    pool_ = created;
  }
  pool_sought_ = true;
  return pool_;
}

void CudaGpu::obtain(size_t bytes, const std::function<cudaError_t()>& attempt) {
  cudaError_t status = cudaErrorMemoryAllocation;
  for (int tries = 0; tries < 2 && status == cudaErrorMemoryAllocation; ++tries) {
    status = attempt();
    if (status == cudaSuccess) return;
    ignore(status);
    release_cache();  // After the last try too: a pool may keep what it gathered before it failed.
  }
  const MemoryInfo memory = memory_info();
  const std::string action = "allocate " + size_text(bytes) + " on " + device_name(device) +
                             ", which has " + std::to_string(memory.free >> 20) + " of " +
                             std::to_string(memory.total >> 20) + " MiB free";
  check(status, action.c_str());
}

StoragePtr CudaGpu::allocate(size_t bytes, Memory memory) {
  const Scope scope(ordinal);
  release_finished();
  // Without concurrent access, the host may not touch unified memory while any kernel runs.
  if (memory == Memory::unified && !attribute(cudaDevAttrConcurrentManagedAccess)) {
    memory = Memory::device;
  }
  const auto storage = std::make_shared<GpuStorage>(*this, memory, bytes);
  if (bytes == 0) return storage;
  storage->charge = Charge(budget, memory == Memory::pinned ? 0 : bytes);

  void* data = nullptr;
  const auto owned = [&](cudaError_t (*free)(void*), size_t unified) {
    return Owner(data, [this, free, unified](void* block) {
      clean_up(ordinal, [&] { check(free(block), "free memory"); });
      unified_bytes -= unified;
    });
  };
  if (memory == Memory::pinned) {
    const std::string action = "pin " + size_text(bytes) + " of host memory";
    check(cudaHostAlloc(&data, bytes, cudaHostAllocPortable | cudaHostAllocMapped), action.c_str());
    storage->owner = owned(cudaFreeHost, 0);
  } else if (memory == Memory::unified) {
    obtain(bytes, [&] { return allocate_unified(*this, &data, bytes); });
    storage->owner = owned(cudaFree, bytes);
  } else if (pool()) {
    if (current_stream(*this) == default_stream_) data = block_cache_.take(bytes);
    if (!data)
      obtain(bytes, [&] { return cudaMallocFromPoolAsync(&data, bytes, pool_, stream()); });
  } else {
    obtain(bytes, [&] { return cudaMalloc(&data, bytes); });
    storage->owner = owned(cudaFree, 0);
  }
  storage->data = static_cast<char*>(data);
  storage->charge.confirm();
  return storage;
}

StoragePtr CudaGpu::borrow(void* data, Owner owner) {
  const auto storage = std::make_shared<GpuStorage>(*this, Memory::device, 0);
  storage->owner = std::move(owner);
  storage->data = static_cast<char*>(data);
  return storage;
}

void CudaGpu::recycle(void* data, size_t bytes, const Stream& stream) {
  if (&stream != default_stream_.get() || bytes > BlockCache::kLargest) {
    return check(cudaFreeAsync(data, handle_of(stream)), "free memory");
  }
  block_cache_.put(data, bytes);
  trim_block_cache(budget.limit);
}

void CudaGpu::trim_block_cache(size_t room) {
  while (void* const data = block_cache_.surplus(room)) {
    check(cudaFreeAsync(data, handle_of(*default_stream_)), "free memory");
  }
}

// A room is never freed, because that would wait for the whole GPU.
Owner CudaGpu::lend_pinned(size_t bytes) {
  constexpr size_t kLeast = size_t{32} << 10, kRoomBytes = size_t{17} << 20;
  if (bytes < kLeast || bytes > kRoomBytes) return nullptr;
  const Scope scope(ordinal);
  for (PinnedRoom& room : rooms_) {
    if (room.lent.exchange(true)) continue;
    if (!room.data) ignore(cudaHostAlloc(&room.data, kRoomBytes, cudaHostAllocDefault));
    const Owner lease(room.data, [&room](void*) { room.lent = false; });
    return room.data ? lease : nullptr;
  }
  return nullptr;
}

void CudaGpu::release_after(const Stream& stream, Owner owner) {
  if (stream.done()) return;
  std::unique_ptr<Event> event = make_event(/*timed=*/false);
  event->record(stream);
  std::lock_guard lock(mutex_);
  pending_.push_back({std::move(event), std::move(owner)});
}

void CudaGpu::release_finished() {
  std::list<Pending> over;  // Destroyed after the lock is released: owners run others' code.
  std::lock_guard lock(mutex_);
  // A few unfinished ones end the search, so that a long queue costs each call little.
  int unfinished = 0;
  for (auto next = pending_.begin(); next != pending_.end() && unfinished < 4;) {
    const auto entry = next++;
    if (entry->event->done()) {
      over.splice(over.end(), pending_, entry);
    } else {
      ++unfinished;
    }
  }
}

size_t CudaGpu::cached_bytes() {
  const Scope scope(ordinal);
  if (!pool_) return 0;
  std::uint64_t reserved = 0, used = 0;
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used), "measure the pool");
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved),
        "measure the pool");
  return reserved - std::min(used, reserved) + block_cache_.bytes();
}

void CudaGpu::release_cache() {
  const Scope scope(ordinal);
  trim_block_cache(0);
  synchronize();  // The pool keeps a freed block until its stream is seen to have got that far.
  if (pool_) check(cudaMemPoolTrimTo(pool_, 0), "release the pool's memory");
}

void CudaGpu::set_limit(size_t bytes) {
  const Scope scope(ordinal);
  budget.limit = bytes;
  trim_block_cache(bytes);
  if (pool_) keep_up_to(pool_, bytes);
}

void CudaGpu::transfer(void* to, const Storage& to_storage, const void* from,
                       const Storage& from_storage, size_t bytes) {
  const Scope scope(ordinal);
  const Device target = to_storage.backend.device, source = from_storage.backend.device;
  if (!source && to_storage.memory == Memory::device && upload_in_pieces(*this, to, from, bytes)) {
    return;
  }
  const bool between_gpus = target && source && target != source &&
                            to_storage.memory == Memory::device &&
                            from_storage.memory == Memory::device;
  check(between_gpus ? cudaMemcpyPeerAsync(to, *target, from, *source, bytes, stream())
                     : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()),
        "copy an array");
}

}  // namespace ck::cuda

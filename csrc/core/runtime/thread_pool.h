#pragma once

#include <cstddef>
#include <functional>

namespace ck {

// The usable cores, or OMP_NUM_THREADS if that is fewer. Fixed at a process's first call.
std::size_t thread_count();

// Runs task(0) to task(count - 1) in any order and rethrows the first failure. The caller works
// too, and works alone while the pool serves someone else, so calls never wait for each other.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace ck

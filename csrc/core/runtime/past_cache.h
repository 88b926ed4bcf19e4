#pragma once

#include <cstddef>

namespace ck {

// As memcpy, but it leaves the copy in memory and not in the cache, where the processor can. A GPU
// fetches from memory several times as fast as from the caches of many cores. Defined in csrc/cpu/.
void copy_past_cache(void* to, const void* from, std::size_t bytes);

}  // namespace ck

// Host memory that grows. No later call asks for the sizes that it leaves behind.
#pragma once

#include "core/runtime/backend.h"

namespace ck::cpu {

// It goes straight back to the system when it is freed.
StoragePtr allocate_uncached(size_t bytes);

// A copy that gives the pages of `from` back as it goes, so that both are never resident.
void move_bytes(char* to, char* from, size_t bytes);

}  // namespace ck::cpu

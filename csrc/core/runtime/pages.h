#pragma once

#include <cstddef>

namespace ck {

// Gives the whole pages of a range back to the system, where it allows that. Their contents are
// lost, and they may be written again.
void discard_pages(char* start, std::size_t bytes);

}  // namespace ck

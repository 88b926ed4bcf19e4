#pragma once

namespace ck {

// Throws if Ctrl-C was pressed. Long work calls this between rounds. It is cheap, and does nothing
// on any thread but Python's main one. The bindings define it.
void check_interrupt();

}  // namespace ck

#include "weak.h"

__device__ WEAK int in_other() { return 5 * in_both(); }

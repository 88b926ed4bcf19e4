#include "sums.h"

int launch_scale(float*, int) { return 0; }
int launch_shift(long*, int) { return 0; }
const char* greeting_of_kernels() { return GREETING; }

#include <stdio.h>

__global__ void second() { printf("second %s\n", "text"); }

void launch_other() { second<<<1, 1>>>(); }

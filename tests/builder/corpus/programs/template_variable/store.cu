#include "slot.h"

__global__ void store(int value) { slot<int> = value; }

void launch_store(int value) { store<<<1, 1>>>(value); }

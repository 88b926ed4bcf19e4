#include <stdlib.h>

__global__ void allocate(int** block) {
  *block = static_cast<int*>(malloc(3 * sizeof(int)));
  for (int i = 0; i < 3; ++i) (*block)[i] = i + 1;
}

void launch_allocate(int** block) { allocate<<<1, 1>>>(block); }

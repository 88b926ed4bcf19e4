#include "shapes.cuh"

struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
__device__ Shape* make_square(void* memory) { return new (memory) Square; }
__device__ int offset = 100;

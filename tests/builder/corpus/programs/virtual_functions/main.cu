#include "corpus.h"
#include "shape.h"

__global__ void measure(Shape** shapes, int* out) {
  out[threadIdx.x] = shapes[threadIdx.x]->area();
}

extern "C" void run() {
  int* out = zeros(2);
  Shape** shapes = nullptr;
  CHECK(cudaMalloc(&shapes, 2 * sizeof(Shape*)));
  launch_make_shapes(shapes);
  measure<<<1, 2>>>(shapes, out);
  print(out, 2);
}

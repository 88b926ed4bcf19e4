#include "shape.h"

struct Square : Shape {
  int side = 3;
  __device__ int area() const override { return side * side; }
};

struct Rectangle : Shape {
  int width = 2, height = 7;
  __device__ int area() const override { return width * height; }
};

__global__ void make_shapes(Shape** shapes) {
  shapes[0] = new Square;
  shapes[1] = new Rectangle;
}

void launch_make_shapes(Shape** shapes) { make_shapes<<<1, 1>>>(shapes); }

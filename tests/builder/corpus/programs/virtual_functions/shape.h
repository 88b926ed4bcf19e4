#pragma once

struct Shape {
  __device__ virtual int area() const = 0;
};

void launch_make_shapes(Shape** shapes);

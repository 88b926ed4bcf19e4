#include "tickets.h"

__global__ void draw_too(int* out) { *out = next_ticket(); }

void launch_other(int* out) { draw_too<<<1, 1>>>(out); }

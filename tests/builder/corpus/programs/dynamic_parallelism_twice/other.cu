__global__ void other_child(int* out) { *out = 6; }

__global__ void other_parent(int* out) {
  other_child<<<1, 1>>>(out);
  out[1] = cudaGetLastError() + 1;
}

void launch_other(int* out) { other_parent<<<1, 1>>>(out); }

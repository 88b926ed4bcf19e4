__global__ void write_one(int* out) { *out = 1; }

__global__ void write_seven(int* out) { *out = 7; }

void launch_write_one(int* out) { write_one<<<1, 1>>>(out); }

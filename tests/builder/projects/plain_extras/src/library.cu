__global__ void count(int* total) { ++*total; }

extern "C" {
int counting_start = 35;
int counting_answer() { return counting_start; }
}

void not_exported(int* total) { count<<<1, 1>>>(total); }

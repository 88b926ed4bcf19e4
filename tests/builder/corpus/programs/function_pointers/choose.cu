using Operation = int (*)(int);

static __device__ int negate(int x) { return -x; }

static __device__ int square(int x) { return x * x; }

__global__ void choose(Operation* operations) {
  operations[0] = negate;
  operations[1] = square;
}

void launch_choose(Operation* operations) { choose<<<1, 1>>>(operations); }

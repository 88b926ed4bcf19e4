__managed__ int balance = 7;

__global__ void triple() { balance *= 3; }

void triple_balance() { triple<<<1, 1>>>(); }

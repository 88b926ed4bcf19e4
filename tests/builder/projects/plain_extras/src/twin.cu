__device__ int state;
namespace inner {
__constant__ float table[4];
}
__global__ void second() { state = inner::table[1]; }

extern "C" int twin_answer() { return ANSWER; }

extern __device__ int first_term;
__device__ int term(int i);

__device__ int sum_of_terms(int count) {
  int sum = first_term;
  for (int i = 1; i <= count; ++i) sum += term(i);
  return sum;
}

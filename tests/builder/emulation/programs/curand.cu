// cuRAND's sequences, on the device and from the host. Integers and uniform numbers are exact.
#include <curand_kernel.h>

#include <cstdio>
#include <cstring>
#include <type_traits>

using Wide = unsigned long long;

// Exact values are hashed. The others are summed with weights, and have 5 or 12 decimals.
enum Kind { kExact, kFloat, kDouble };

template <class T>
void summarise(const char* name, Kind kind, const T* values, size_t count) {
  Wide hash = 0;
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    Wide bits = 0;
    memcpy(&bits, values + i, sizeof(T));
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + bits;
    sum += values[i] * (double(i * i % 101) - 50) / 50;
  }
  if (kind == kExact) {
    printf(" %s:%llu", name, hash);
  } else {
    printf(" %s:%.*f", name, kind == kFloat ? 5 : 12, sum / sqrt(count + 1.0));
  }
}

constexpr int kThreads = 96, kRows = 64;
struct Table {
  double values[kRows][kThreads];
  char names[kRows][40];
  Kind kinds[kRows];
  int rows;
};

struct Writer {
  Table& table;
  int thread, row = 0;

  __device__ void add(Kind kind, const char* name, double value) {
    table.values[row][thread] = value;
    if (thread == 0) {
      table.kinds[row] = kind;
      table.rows = row + 1;
      for (int i = 0; name[i] != '('; ++i) table.names[row][i] = name[i];
    }
    ++row;
  }
  template <class Two>
  __device__ static double two(Two v) {
    return v.x - 0.5 * v.y;
  }
  template <class Four>
  __device__ static double four(Four v) {
    return v.x - 0.5 * v.y + 0.25 * v.z - 2.0 * v.w;
  }
};
#define ADD(kind, fold, call) out.add(kind, #call, fold(call))

template <class State>
__device__ void draw_singly(Writer& out, State* s) {
  ADD(kExact, double, curand(s));
  ADD(kExact, double, curand_uniform(s));
  ADD(kExact, double, curand_uniform_double(s));
  // Each second call takes a spare, unless the other distribution came between.
  ADD(kFloat, double, curand_normal(s));
  ADD(kDouble, double, curand_normal_double(s));
  ADD(kFloat, double, curand_normal(s));
  ADD(kFloat, double, curand_normal(s));
  ADD(kFloat, double, curand_log_normal(s, 0.25f, 0.5f));
  ADD(kFloat, double, curand_log_normal(s, 0.5f, 0.25f));
  ADD(kDouble, double, curand_normal_double(s));
  ADD(kDouble, double, curand_log_normal_double(s, 0.25, 0.5));
  ADD(kDouble, double, curand_log_normal_double(s, 0.5, 0.25));
  ADD(kExact, double, curand_poisson(s, 3.5));
  ADD(kExact, double, curand_poisson(s, 5000));
  skipahead(1000003u * out.thread, s);
  ADD(kExact, double, curand(s));
}

template <class State>
__global__ void pseudorandom(Table* table) {
  Writer out{*table, int(blockIdx.x * blockDim.x + threadIdx.x)};
  State state, *s = &state;
  constexpr bool is_mrg = std::is_same_v<State, curandStateMRG32k3a_t>;
  // NVIDIA's MRG32k3a has no tables for longer jumps between subsequences.
  const Wide seed = 0x9e3779b97f4a7c15 * out.thread, large = ~seed >> (is_mrg ? 14 : 0);
  curand_init(seed, large, seed * seed, s);
  ADD(kExact, double, curand(s));
  curand_init(0, out.thread % 7, out.thread / 48, s);
  ADD(kExact, double, curand(s));
  skipahead_sequence(large, s);
  skipahead(~0ull, s);
  draw_singly(out, s);
  ADD(kFloat, out.two, curand_normal2(s));
  ADD(kDouble, out.two, curand_normal2_double(s));
  ADD(kFloat, out.two, curand_log_normal2(s, 0.25f, 0.5f));
  ADD(kDouble, out.two, curand_log_normal2_double(s, 0.25, 0.5));
  if constexpr (std::is_same_v<State, curandStatePhilox4_32_10_t>) {
    ADD(kExact, out.four, curand4(s));
    ADD(kExact, out.four, curand_uniform4(s));
    ADD(kDouble, out.two, curand_uniform2_double(s));
    ADD(kDouble, out.four, curand_uniform4_double(s));
    ADD(kFloat, out.four, curand_normal4(s));
    ADD(kDouble, out.four, curand_normal4_double(s));
    ADD(kFloat, out.four, curand_log_normal4(s, 0.25f, 0.5f));
    ADD(kDouble, out.four, curand_log_normal4_double(s, 0.25, 0.5));
    ADD(kExact, out.four, curand_poisson4(s, 10));
    curand_normal_double(s);
    ADD(kExact, out.four, curand_poisson4(s, 1e5));
  }
  if constexpr (is_mrg) skipahead_subsequence(large, s);
  ADD(kExact, double, curand_poisson(s, 100));
  ADD(kExact, double, curand(s));
}

template <class State>
__global__ void neighbours(Table* table) {
  Writer out{*table, int(blockIdx.x * blockDim.x + threadIdx.x)};
  State state;
  curand_init(1234, 1000000 + out.thread * 3, 5, &state);
  ADD(kExact, double, curand(&state));
}

template <class State, class Word, bool Scrambled>
__global__ void quasirandom(Table* table) {
  Writer out{*table, int(blockIdx.x * blockDim.x + threadIdx.x)};
  constexpr int bits = 8 * sizeof(Word);
  Word vectors[bits];
  for (int i = 0; i < bits; ++i) vectors[i] = Word(2 * out.thread * (i + 77) + 1) << (bits - 1 - i);
  const Word offset = out.thread ? 12345 * out.thread : ~Word(0);
  State state;
  if constexpr (Scrambled) {
    curand_init(vectors, Word(0x9e3779b97f4a7c15), offset, &state);
  } else {
    curand_init(vectors, offset, &state);
  }
  draw_singly(out, &state);
  ADD(kExact, double, curand_poisson(&state, 700));
}

void on_device(const char* title, void (*kernel)(Table*)) {
  Table* table;
  cudaMallocManaged(&table, sizeof *table);
  memset(table, 0, sizeof *table);
  kernel<<<3, kThreads / 3>>>(table);
  printf("%s: %d", title, cudaDeviceSynchronize());
  for (int row = 0; row < table->rows; ++row) {
    summarise(table->names[row], table->kinds[row], table->values[row], kThreads);
  }
  puts("");
  cudaFree(table);
}
#define ON_DEVICE(...) on_device(#__VA_ARGS__, __VA_ARGS__)

// A fixed jumble of calls, since each leaves the generator somewhere in its subsequences.
void from_host(curandRngType_t type, curandOrdering_t order, bool host) {
  static void* memory = nullptr;
  if (!memory) cudaMallocManaged(&memory, 8 * 300000);
  curandGenerator_t g;
  (host ? curandCreateGeneratorHost : curandCreateGenerator)(&g, type);
  printf("generator %d, ordering %d: %d", type, order, curandSetGeneratorOrdering(g, order));
  const auto take = [&](const char* name, Kind kind, auto* out, size_t n, auto generate,
                        auto... shape) {
    const int status = generate(g, out, n, shape...);
    cudaDeviceSynchronize();
    status ? void(printf(" %s:E%d", name, status)) : summarise(name, kind, out, n);
  };
  const auto floats = static_cast<float*>(memory);
  const auto doubles = static_cast<double*>(memory);
  const size_t sizes[] = {3, 10, 4098, 1, 270002, 6, 0, 90001, 5000};
  for (int step = 0; step < 36; ++step) {
    const size_t n = sizes[step % 9], even = step == 3 ? n : n + n % 2;
    if (step == 13) curandSetPseudoRandomGeneratorSeed(g, 0xfedcba98fffffff0);
    if (step == 20) curandSetGeneratorOffset(g, 0x123456789abcd);
    if (step == 26) curandGenerateSeeds(g);
    if (step == 32) curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_BEST);
    if (step % 7 == 0) take("bits", kExact, static_cast<unsigned*>(memory), n, curandGenerate);
    if (step % 7 == 1) take("uniform", kExact, floats, n, curandGenerateUniform);
    if (step % 7 == 2) take("double", kExact, doubles, n, curandGenerateUniformDouble);
    if (step % 7 == 3) take("normal", kFloat, floats, even, curandGenerateNormal, 1.f, 2.f);
    if (step % 7 == 4) take("normal", kDouble, doubles, even, curandGenerateNormalDouble, 1., 2.);
    if (step % 7 == 5) take("log", kFloat, floats, even, curandGenerateLogNormal, .25f, .5f);
    if (step % 7 == 6) take("log", kDouble, doubles, even, curandGenerateLogNormalDouble, .25, .5);
  }
  printf(" %d\n", curandDestroyGenerator(g));
}

// With an argument, the generators are the host's, which give the same numbers.
int main(int words, char**) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  ON_DEVICE(pseudorandom<curandState>);
  ON_DEVICE(pseudorandom<curandStatePhilox4_32_10_t>);
  ON_DEVICE(pseudorandom<curandStateMRG32k3a_t>);
  ON_DEVICE(neighbours<curandState>);
  ON_DEVICE(quasirandom<curandStateSobol32_t, unsigned, false>);
  ON_DEVICE(quasirandom<curandStateScrambledSobol32_t, unsigned, true>);
  ON_DEVICE(quasirandom<curandStateSobol64_t, Wide, false>);
  ON_DEVICE(quasirandom<curandStateScrambledSobol64_t, Wide, true>);
  const bool host = words > 1;
  from_host(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT, host);
  from_host(CURAND_RNG_PSEUDO_XORWOW, CURAND_ORDERING_PSEUDO_SEEDED, host);
  from_host(CURAND_RNG_PSEUDO_XORWOW, CURAND_ORDERING_PSEUDO_LEGACY, host);
  from_host(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_SEEDED, host);
  from_host(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_LEGACY, host);
  from_host(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_DEFAULT, host);
  from_host(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_LEGACY, host);
  curandGenerator_t g;
  printf("bad type: %d\n", curandCreateGenerator(&g, curandRngType_t(5)));
  printf("no generator: %d %d\n", curandSetStream(nullptr, nullptr),
         curandGenerate(nullptr, nullptr, 0));
  printf("sizes: %zu %zu %zu\n", sizeof(curandState), sizeof(curandStatePhilox4_32_10_t),
         sizeof(curandStateMRG32k3a_t));
}

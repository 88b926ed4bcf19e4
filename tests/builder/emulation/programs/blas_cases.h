// Calls a cuBLAS routine with many variations of its arguments, and prints what each did.
//
// An outcome is a status such as E7, "none" where memory is as it was, or a weighted sum of the
// changes. The data are small powers of two, so most results are exact in any order of summing.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstring>

// Passes for a pointer to any type.
struct Pointer {
  void* address;
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

// Passes for an enumerator, or for the letter that cublas.h takes.
struct Option {
  const char* letters;
  int number;
  template <class T>
  operator T() const {
    return T(sizeof(T) == 1 ? letters[number] : number);
  }
};

struct Case {
  int m = 4, n = 5, k = 3, kl = 1, ku = 2, lda = 8, ldb = 7, ldc = 6, incx = 1, incy = 1, count = 2;
  Option opa{"NtC????????", 0}, opb{"nTc????????", 0}, fill{"Lu????????", 0};
  Option side{"lR????????", 0}, diag{"Nu????????", 0};
  double times = 2, keep = -3;
  bool on_device = false, nan_in_a = false, nan_in_c = false;

  Pointer a, b, c, alpha, beta, result, index, a_list, b_list, c_list, pivots, info;
};
constexpr int kStride = 64;

// The middle of it is passed, so that stray writes on either side show.
class Region {
 public:
  static constexpr int kSize = 384, kStart = 128;

  Region() { cudaMalloc(&device_, sizeof bytes_); }

  template <class Value>
  void fill(cudaDataType type, Value value) {
    type_ = type;
    for (int i = 0; i < kSize; ++i) {
      const double x = value(i - kStart);
      if (type == CUDA_R_64F) as<double>()[i] = x;
      if (type == CUDA_R_32F) as<float>()[i] = float(x);
      if (type == CUDA_R_16F) as<__half>()[i] = __float2half(float(x));
      if (type == CUDA_R_16BF) as<__nv_bfloat16>()[i] = __float2bfloat16(float(x));
      if (type == CUDA_R_32I) as<int>()[i] = int(x);
      if (type == CUDA_R_8I) as<signed char>()[i] = static_cast<signed char>(x);
      before_[i] = read(i);
    }
    cudaMemcpy(device_, bytes_, sizeof bytes_, cudaMemcpyHostToDevice);
  }

  Pointer at(int i, bool on_device = true) {
    const int size = type_ == CUDA_R_64F                          ? 8
                     : type_ == CUDA_R_8I                         ? 1
                     : type_ == CUDA_R_32F || type_ == CUDA_R_32I ? 4
                                                                  : 2;
    return {(on_device ? device_ : bytes_) + (kStart + i) * size};
  }

  double change(int salt, bool on_device = true) {
    if (on_device) cudaMemcpy(bytes_, device_, sizeof bytes_, cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < kSize; ++i)
      sum += (read(i) - before_[i]) * (1 + (i * i + salt) % 101 / 101.0);
    return sum;
  }

 private:
  template <class T>
  T* as() {
    return reinterpret_cast<T*>(bytes_);
  }
  double read(int i) {
    double x = as<float>()[i];
    if (type_ == CUDA_R_64F) x = as<double>()[i];
    if (type_ == CUDA_R_16F) x = __half2float(as<__half>()[i]);
    if (type_ == CUDA_R_16BF) x = __bfloat162float(as<__nv_bfloat16>()[i]);
    if (type_ == CUDA_R_32I) x = as<int>()[i];
    if (type_ == CUDA_R_8I) x = as<signed char>()[i];
    return std::isfinite(x) ? x : 0.375;
  }

  cudaDataType type_;
  char* device_;
  alignas(8) char bytes_[8 * kSize] = {};
  double before_[kSize];
};

struct Routine {
  const char* name;
  int (*call)(Case&);
  cudaDataType factors, result, scalars;
  const char* skipped = "";  // Variations whose outcome a GPU leaves to chance.
  bool distinct = false;     // Of different sizes, so that no pivot is a tie.
};

inline unsigned scrambled(unsigned x) {
  for (int round = 0; round < 2; ++round) x = (x ^ x >> 15) * 0x2c1b3c6d + 1;
  return x >> 8;
}

struct Outcome {
  char text[32];
};

inline Outcome outcome_of(const Routine& routine, Case c) {
  static Region a, b, out, scalars, integers, index;
  const auto data = [&](int salt, bool nan) {
    return [=, &routine](int i) {
      const unsigned bits = scrambled(i + salt);
      const double size = routine.distinct ? 1 + bits / 2 % 1024 / 256.0 : 1 << bits / 2 % 3;
      return nan ? NAN : bits % 2 ? size : -size;
    };
  };
  const bool has_nan = routine.factors != CUDA_R_8I;
  a.fill(routine.factors, data(1000, c.nan_in_a && has_nan));
  b.fill(routine.factors, data(2000, false));
  out.fill(routine.result, data(3000, c.nan_in_c && has_nan));
  scalars.fill(routine.scalars, [&](int i) { return i == 0 ? c.times : i == 8 ? c.keep : 9; });
  index.fill(CUDA_R_32I, [](int) { return 9; });
  integers.fill(CUDA_R_32I,
                [&](int i) { return c.n > 0 && i >= 0 ? c.n - i * 7 % (c.n - i % c.n) : 1; });

  void* lists[6] = {a.at(kStride), a.at(0), b.at(0), b.at(kStride), out.at(kStride), out.at(0)};
  static void** listed = nullptr;
  if (!listed) cudaMalloc(&listed, sizeof lists);
  cudaMemcpy(listed, lists, sizeof lists, cudaMemcpyHostToDevice);
  c.a = a.at(0), c.b = b.at(0), c.c = out.at(0);
  c.a_list = {listed}, c.b_list = {listed + 2}, c.c_list = {listed + 4};
  c.alpha = scalars.at(0, c.on_device), c.beta = scalars.at(8, c.on_device);
  c.result = scalars.at(16, c.on_device), c.index = index.at(0, c.on_device);
  c.pivots = integers.at(0), c.info = integers.at(64);

  const int status = routine.call(c);
  const double change = a.change(1) + b.change(2) + out.change(3) + integers.change(4) +
                        scalars.change(5, c.on_device) + index.change(6, c.on_device);
  Outcome outcome = {"none"};
  if (change != 0) snprintf(outcome.text, sizeof outcome.text, "%.3f", change);
  if (status) snprintf(outcome.text, sizeof outcome.text, "E%d", status);
  return outcome;
}

struct Variation {
  const char* name;
  void (*apply)(Case&);
};
#define SET(member, value) {#member "=" #value, [](Case& c) { c.member = value; }}
#define BAD(option) {#option "=bad", [](Case& c) { c.option.number = 9; }}
const Variation kVariations[] = {
    SET(m, 0),
    SET(m, -1),
    SET(m, 6),
    SET(n, 0),
    SET(n, -1),
    SET(n, 1),
    SET(k, 0),
    SET(k, -1),
    SET(k, 6),
    SET(kl, 0),
    SET(kl, -1),
    SET(ku, 6),
    SET(ku, -1),
    SET(lda, 3),
    SET(lda, 4),
    SET(lda, 5),
    SET(ldb, 2),
    SET(ldb, 3),
    SET(ldb, 4),
    SET(ldc, 3),
    SET(ldc, 4),
    SET(incx, 2),
    SET(incx, -2),
    SET(incx, 0),
    SET(incy, 3),
    SET(incy, -1),
    SET(incy, 0),
    SET(count, 0),
    SET(count, -1),
    SET(times, 0),
    SET(keep, 1),
    SET(on_device, 1),
    SET(opa.number, 2),
    SET(fill.number, 2),
    BAD(opa),
    BAD(opb),
    BAD(fill),
    BAD(side),
    BAD(diag),
    {"unread-c", [](Case& c) { c.keep = 0, c.nan_in_c = true; }},
    {"unread-a", [](Case& c) { c.times = 0, c.nan_in_a = true; }},
    {"no-rows", [](Case& c) { c.m = c.lda = c.ldc = 0; }},
    {"no-depth", [](Case& c) { c.k = c.ldb = 0; }},
};
#undef SET
#undef BAD

// First each new outcome among the options' combinations, then each variation that matters.
inline void vary(const Routine& routine) {
  Outcome seen[32];
  char line[4096];
  int length = snprintf(line, sizeof line, "%s:", routine.name);
  const auto add = [&](const char* name, const Outcome& outcome) {
    length += snprintf(line + length, sizeof line - length, " %s:%s", name, outcome.text);
  };
  for (int bits = 0; bits < 32; ++bits) {
    Case c;
    char name[6] = {};
    int place = 0;
    for (Option* option : {&c.opa, &c.opb, &c.fill, &c.side, &c.diag}) {
      option->number = bits >> place & 1;
      name[place++] = *option;
    }
    seen[bits] = outcome_of(routine, c);
    int first = 0;
    while (strcmp(seen[first].text, seen[bits].text)) ++first;
    if (first == bits) add(name, seen[bits]);
  }
  for (const Variation& variation : kVariations) {
    if (strstr(routine.skipped, variation.name)) continue;
    Case c;
    variation.apply(c);
    const Outcome outcome = outcome_of(routine, c);
    if (strcmp(outcome.text, seen[0].text)) add(variation.name, outcome);
  }
  puts(line);
}

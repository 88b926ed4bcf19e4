// Scores on one thread, with the best instruction set that the processor has.
#pragma once

#include <string>
#include <vector>

#include "core/search/vector_store.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define CK_X86_KERNELS
#elif defined(__GNUC__) && defined(__aarch64__)
#define CK_NEON_KERNELS
#endif

namespace ck::cpu {

struct Kernels {
  // out[q][r] is the score of query q against row r. The rows are contiguous.
  void (*scores)(Score kind, Rows queries, const void* rows, DType dtype, Matrix<float> out);
  // `centroids` is one subspace's part of a codebook.
  void (*centroid_scores)(Score kind, const float* point, size_t length, const float* centroids,
                          float* out);
  // out[i * step] is the first of the centroids that are nearest to point i.
  void (*nearest)(Rows points, const float* centroids, std::uint8_t* out, size_t step);
};

extern const Kernels kAvx512, kAvx2, kNeon, kPortable;

struct InstructionSet {
  const char* name;
  const Kernels* kernels;
};

// Those that this processor can run, best first.
std::vector<std::string> instruction_sets();

const InstructionSet& instruction_set();

// Lets tests run every kernel on one machine.
void use_instruction_set(const std::string& name);

}  // namespace ck::cpu

// Scores on one thread, with the best instruction set that the processor has.
#pragma once

#include "core/search/vector_store.h"
#include "cpu/runtime/instruction_set.h"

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

inline const Kernels& score_kernels() {
#ifdef CK_X86_KERNELS
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::avx512) return kAvx512;
  if (set == InstructionSet::avx2) return kAvx2;
#elif defined(CK_NEON_KERNELS)
  if (instruction_set() == InstructionSet::neon) return kNeon;
#endif
  return kPortable;
}

}  // namespace ck::cpu

// Scores on one thread, with the best instruction set that the processor has.
#pragma once

#include <string>
#include <vector>

#include "core/vector_store.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define CK_X86_KERNELS
#elif defined(__GNUC__) && defined(__aarch64__)
#define CK_NEON_KERNELS
#endif

namespace ck::cpu {

// out[q][r] is the score of query q against row r.
using ScoreKernel = void(Score kind, Rows queries, Rows rows, Matrix<float> out);

ScoreKernel scores_avx512, scores_avx2, scores_neon, scores_portable;

struct InstructionSet {
  const char* name;
  ScoreKernel* scores;
};

// Those that this processor can run, best first.
std::vector<std::string> instruction_sets();

const InstructionSet& instruction_set();

// Lets tests run every kernel on one machine.
void use_instruction_set(const std::string& name);

}  // namespace ck::cpu

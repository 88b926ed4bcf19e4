#include "cpu/scores.h"

#include <atomic>
#include <stdexcept>

namespace ck::cpu {
namespace {

struct Candidate {
  InstructionSet set;
  bool (*runs_here)();
};

constexpr Candidate kCandidates[] = {
#ifdef CK_X86_KERNELS
    {{"avx512", scores_avx512}, []() -> bool { return __builtin_cpu_supports("avx512f"); }},
    {{"avx2", scores_avx2},
     [] { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }},
#endif
#ifdef CK_NEON_KERNELS
    {{"neon", scores_neon}, [] { return true; }},
#endif
    {{"portable", scores_portable}, [] { return true; }},
};

std::atomic<const InstructionSet*> forced{nullptr};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Candidate& candidate : kCandidates) {
    if (candidate.runs_here()) names.emplace_back(candidate.set.name);
  }
  return names;
}

const InstructionSet& instruction_set() {
  if (const InstructionSet* set = forced) return *set;
  const Candidate* best = kCandidates;
  while (!best->runs_here()) ++best;
  return best->set;
}

void use_instruction_set(const std::string& name) {
  for (const Candidate& candidate : kCandidates) {
    if (name == candidate.set.name && candidate.runs_here()) {
      forced = &candidate.set;
      return;
    }
  }
  throw std::invalid_argument("this processor cannot run the instruction set '" + name + "'.");
}

}  // namespace ck::cpu

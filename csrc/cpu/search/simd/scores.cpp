#include "cpu/search/simd/scores.h"

#include <atomic>
#include <stdexcept>

#ifdef CK_X86_KERNELS
#include <cpuid.h>
#endif

namespace ck::cpu {
namespace {

#ifdef CK_X86_KERNELS
// Older compilers' __builtin_cpu_supports does not know it. Under a hypervisor, asking is slow.
bool has_f16c() {
  static const bool has = [] {
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C);
  }();
  return has;
}
#endif

struct Candidate {
  InstructionSet set;
  bool (*runs_here)();
};

constexpr Candidate kCandidates[] = {
#ifdef CK_X86_KERNELS
    {{"avx512", &kAvx512}, []() -> bool { return __builtin_cpu_supports("avx512f"); }},
    {{"avx2", &kAvx2},
     [] { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c(); }},
#endif
#ifdef CK_NEON_KERNELS
    {{"neon", &kNeon}, [] { return true; }},
#endif
    {{"portable", &kPortable}, [] { return true; }},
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

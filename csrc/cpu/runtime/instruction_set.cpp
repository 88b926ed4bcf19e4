#include "cpu/runtime/instruction_set.h"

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
  const char* name;
  bool (*runs_here)();
};

constexpr Candidate kCandidates[] = {
#ifdef CK_X86_KERNELS
    {InstructionSet::avx512, "avx512", []() -> bool { return __builtin_cpu_supports("avx512f"); }},
    {InstructionSet::avx2, "avx2",
     [] { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c(); }},
#endif
#ifdef CK_NEON_KERNELS
    {InstructionSet::neon, "neon", [] { return true; }},
#endif
    {InstructionSet::portable, "portable", [] { return true; }},
};

std::atomic<const Candidate*> forced{nullptr};

const Candidate& chosen() {
  if (const Candidate* candidate = forced) return *candidate;
  const Candidate* best = kCandidates;
  while (!best->runs_here()) ++best;
  return *best;
}

}  // namespace

InstructionSet instruction_set() { return chosen().set; }
const char* instruction_set_name() { return chosen().name; }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Candidate& candidate : kCandidates) {
    if (candidate.runs_here()) names.emplace_back(candidate.name);
  }
  return names;
}

void use_instruction_set(const std::string& name) {
  for (const Candidate& candidate : kCandidates) {
    if (name == candidate.name && candidate.runs_here()) {
      forced = &candidate;
      return;
    }
  }
  throw std::invalid_argument("this processor cannot run the instruction set '" + name + "'.");
}

}  // namespace ck::cpu

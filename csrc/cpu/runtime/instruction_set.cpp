#include "cpu/runtime/instruction_set.h"

#include <atomic>
#include <stdexcept>

namespace ck::cpu {
namespace {

#ifdef CK_X86_KERNELS
struct Features {
  bool avx2, avx512;  // The first with FMA and F16C.
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

Features find_features() {
  constexpr unsigned kFma = 1 << 12, kOsxsave = 1 << 27, kAvx = 1 << 28, kF16c = 1 << 29;
  constexpr unsigned kAvx2 = 1 << 5, kAvx512f = 1 << 16;
  constexpr unsigned kYmmState = 0x06;
#ifdef __APPLE__
  constexpr unsigned kZmmState = kYmmState;  // macOS saves the rest only after their first use.
#else
  constexpr unsigned kZmmState = 0xe6;
#endif
  const unsigned basic = cpuid(1)[2];
  if (cpuid(0)[0] < 7 || !has_all(basic, kOsxsave | kAvx)) return {};
  const unsigned extended = cpuid(7)[1], saved = saved_registers();
  return {has_all(saved, kYmmState) && has_all(extended, kAvx2) && has_all(basic, kFma | kF16c),
          has_all(saved, kZmmState) && has_all(extended, kAvx512f)};
}

// Under a hypervisor, asking is slow.
const Features kFeatures = find_features();
#endif

struct Candidate {
  InstructionSet set;
  const char* name;
  bool (*runs_here)();
};

constexpr Candidate kCandidates[] = {
#ifdef CK_X86_KERNELS
    {InstructionSet::avx512, "avx512", [] { return kFeatures.avx512; }},
    {InstructionSet::avx2, "avx2", [] { return kFeatures.avx2; }},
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

// Which of the processor's instruction sets the kernels use.
#pragma once

#include <string>
#include <vector>

#include "cpu/runtime/compiler.h"

namespace ck::cpu {

enum class InstructionSet { avx512, avx2, neon, portable };

// The best that this processor can run, unless a test chose another.
InstructionSet instruction_set();
const char* instruction_set_name();

// Those that this processor can run, best first.
std::vector<std::string> instruction_sets();

// Lets tests run every kernel on one machine.
void use_instruction_set(const std::string& name);

}  // namespace ck::cpu

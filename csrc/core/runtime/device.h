#pragma once

#include <optional>
#include <string>

namespace ck {

// A GPU's ordinal, or nothing for the CPU.
using Device = std::optional<int>;

inline std::string device_name(Device device) {
  return device ? "cuda:" + std::to_string(*device) : "cpu";
}

}  // namespace ck

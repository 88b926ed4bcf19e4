#include "core/process.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "core/matrix.h"

#ifdef _WIN32
#include <process.h>
#else
#include <sched.h>
#include <unistd.h>
#endif

namespace ck {
namespace {

#ifdef __linux__
std::string first_line(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

// Reads "QUOTA PERIOD". No limit is spelt "max" in cgroup v2 and -1 in v1.
size_t quota_cores(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? ceil_div(quota, period) : SIZE_MAX;
}

size_t cgroup_cores() {
  const std::string root = "/sys/fs/cgroup";
  size_t cores = std::min(quota_cores(first_line(root + "/cpu.max")),
                          quota_cores(first_line(root + "/cpu/cpu.cfs_quota_us") + " " +
                                      first_line(root + "/cpu/cpu.cfs_period_us")));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::/", 0) != 0) continue;
    // A quota on any ancestor binds too.
    for (std::string group = line.substr(3); !group.empty(); group.erase(group.rfind('/'))) {
      cores = std::min(cores, quota_cores(first_line(root + group + "/cpu.max")));
    }
  }
  return cores;
}
#endif

}  // namespace

long process_id() {
#ifdef _WIN32
  return _getpid();
#else
  return getpid();
#endif
}

size_t usable_cores() {
  size_t cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  cores = std::min(cores, cgroup_cores());
#endif
  return std::max<size_t>(cores, 1);
}

}  // namespace ck

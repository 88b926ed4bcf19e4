#include "core/runtime/process.h"

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "core/runtime/matrix.h"
#include "core/runtime/pages.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <process.h>
#include <windows.h>
#else
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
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

// The number after `key` at the start of a line, or `otherwise`.
size_t number_in(const std::string& path, const std::string& key, size_t otherwise) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.rfind(key, 0) != 0) continue;
    char* end = nullptr;
    const size_t number = std::strtoull(line.c_str() + key.size(), &end, 10);
    if (end != line.c_str() + key.size()) return number;
  }
  return otherwise;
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
#elif defined(_WIN32)
  // The masks cover one group of up to 64 cores, and a process that is not bound may use them all.
  DWORD_PTR allowed = 0, installed = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &installed) && allowed != installed) {
    cores = std::bitset<64>(allowed).count();
  }
#endif
  return std::max<size_t>(cores, 1);
}

MemoryInfo host_memory() {
#if defined(_WIN32)
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return {status.ullAvailPhys, status.ullTotalPhys};
#else
  const size_t page = sysconf(_SC_PAGESIZE), installed = sysconf(_SC_PHYS_PAGES) * page;
#if defined(__APPLE__)
  std::uint32_t pages = 0;
  size_t size = sizeof pages;
  sysctlbyname("vm.page_free_count", &pages, &size, nullptr, 0);
  return {pages * page, installed};
#elif defined(__linux__)
  const std::string v2 = "/sys/fs/cgroup/memory.", v1 = "/sys/fs/cgroup/memory/memory.";
  const size_t limit = number_in(v2 + "max", "", number_in(v1 + "limit_in_bytes", "", installed));
  const size_t used = number_in(v2 + "stat", "anon ", number_in(v1 + "stat", "total_rss ", 0));
  const size_t total = std::min(installed, limit);
  const size_t available = number_in("/proc/meminfo", "MemAvailable:", total >> 10) << 10;
  return {std::min(available, total - std::min(used, total)), total};
#else
  return {sysconf(_SC_AVPHYS_PAGES) * page, installed};
#endif
#endif
}

void prefer_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes < 2 * kHugePage) return;
  const size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(start)) % kHugePage;
  madvise(start + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

void discard_pages([[maybe_unused]] char* start, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(start)) % page;
  if (bytes < skipped + page) return;
  madvise(start + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
#endif
}

}  // namespace ck

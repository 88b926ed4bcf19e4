#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

extern "C" {

// A kernel, as a .cpp file names it for cudaLaunchKernel.
void linked(int* out);
void* kernel_address() { return reinterpret_cast<void*>(linked); }

static std::string& names() {
  static std::string all;
  return all;
}
const char* registered() { return names().c_str(); }

// The link puts these in place of the runtime's own.
void __wrap___cudaRegisterFunction(void*, void*, void*, const char* name) {
  names().append(name).append(" ");
}
void __wrap___cudaRegisterVar(void*, void*, void*, const char* name) {
  names().append(name).append(" ");
}

// What a thread throws, and what its own variable holds when the thread ends.
const char* threads() {
  static std::string said;
  static std::once_flag once;
  struct Last {
    std::string word = " and ended with its variables intact";
    ~Last() { said += word; }
  };
  std::thread([] {
    thread_local Last last;
    try {
      std::call_once(once, [] { said = "called once, "; });
      throw std::runtime_error("threw");
    } catch (const std::exception& error) {
      said += error.what();
    }
  }).join();
  return said.c_str();
}
}

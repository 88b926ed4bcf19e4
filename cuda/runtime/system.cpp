#include "cuda/runtime/system.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <cxxabi.h>
#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>
#include <memory>
#endif

namespace ck::cuda {

#ifdef _WIN32

// The default search would also take a file of that name from the working folder.
void* driver_library() {
  return LoadLibraryExW(L"nvcuda.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void* address_in(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void after_fork(void (*)()) {}

std::string demangled(const char* symbol) { return symbol; }

#else

void* driver_library() { return dlopen("libcuda.so.1", RTLD_LAZY); }

void* address_in(void* library, const char* name) { return dlsym(library, name); }

void after_fork(void (*notify)()) { pthread_atfork(nullptr, nullptr, notify); }

std::string demangled(const char* symbol) {
  if (std::string(symbol).rfind("_Z", 0) != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

#endif

}  // namespace ck::cuda

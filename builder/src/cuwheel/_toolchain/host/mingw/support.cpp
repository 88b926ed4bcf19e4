// What a link for Windows requires beyond mingw-w64. The linker drops the parts that are not used.
#include <stdint.h>

// std::call_once passes its function through these. libstdc++'s own copies are in GCC's emulated
// thread-local storage, which frees a thread's variables before their destructors have run.
namespace std {
__thread void* __once_callable;
__thread void (*__once_call)();
}  // namespace std
extern "C" void __cuwheel_once_proxy() { std::__once_call(); }

// The rest is what MSVC's code calls, and so NVIDIA's static runtime.
extern "C" {

int _fltused;

uintptr_t __security_cookie = 1;

__attribute__((constructor(101))) static void choose_cookie() {
  __security_cookie = (__builtin_ia32_rdtsc() ^ uintptr_t(&__security_cookie)) << 16 >> 16 | 1;
}

// Windows ends the process at once: the stack was overwritten.
__attribute__((naked)) void __report_rangecheckfailure() { asm("mov $2, %ecx; int $0x29"); }

// Its callers expect every register to be kept.
__attribute__((naked)) void __security_check_cookie() {
  asm("cmp __security_cookie(%rip), %rcx; jne __report_rangecheckfailure; ret");
}

// Called for each such frame that an exception passes. This lets the search go on.
int __GSHandlerCheck() { return 1; }

__attribute__((naked)) void __chkstk() { asm("jmp ___chkstk_ms"); }
}

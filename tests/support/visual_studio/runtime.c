/* What Microsoft's msvcrt.lib puts in every DLL: the entry point, and the compiler's helpers. */

typedef void (*Function)(void);

#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
#pragma comment(linker, "/merge:.CRT=.rdata")
__declspec(allocate(".CRT$XCA")) static const Function first_constructor = 0;
__declspec(allocate(".CRT$XCZ")) static const Function last_constructor = 0;

/* The linker makes _tls_used the DLL's directory of thread-local storage. */
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".tls")) char _tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char _tls_end = 0;
unsigned _tls_index;
const void* const _tls_used[5] = {&_tls_start, &_tls_end, &_tls_index};

int _fltused;
unsigned long long __security_cookie = 0x2b992ddfa232;

/* Callers expect every register to be kept. */
__attribute__((naked)) void __security_check_cookie(void) { __asm__("ret"); }
__attribute__((naked)) void _guard_check_icall_nop(void) { __asm__("ret"); }
__attribute__((naked)) void _guard_dispatch_icall_nop(void) { __asm__("jmp *%rax"); }
Function __guard_check_icall_fptr = _guard_check_icall_nop;
Function __guard_dispatch_icall_fptr = _guard_dispatch_icall_nop;
int __GSHandlerCheck(void) { return 1; }
void __report_rangecheckfailure(void) { __builtin_trap(); }

/* Nothing is run at exit. */
int atexit(Function function) { return 0; }

int _DllMainCRTStartup(void* module, unsigned reason, void* reserved) {
  if (reason != 1) return 1;
  for (const Function* volatile each = &first_constructor; each != &last_constructor; ++each) {
    if (*each) (*each)();
  }
  return 1;
}

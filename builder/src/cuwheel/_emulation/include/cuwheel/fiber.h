// Stacks, and switching between them. A fiber stays on the system thread that made it.
#pragma once

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

#if !defined(__x86_64__) && !defined(__aarch64__) || defined(__APX_F__)
#define CUWHEEL_UCONTEXT 1
#endif
#ifdef CUWHEEL_UCONTEXT
#include <ucontext.h>
#endif
#ifdef CUWHEEL_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace cuwheel CUWHEEL_PRIVATE {

// Makes AddressSanitizer report, or allow again, any access to the range.
inline void forbid([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes,
                   [[maybe_unused]] bool forbidden) {
#ifdef CUWHEEL_ASAN
  (forbidden ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
#endif
}

// One that was never created stands for the system thread's own stack.
class Fiber {
 public:
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  ~Fiber() { destroy(); }

  bool exists() const { return stack_; }

  // `entry` must begin with `entered`, and never return.
  bool create(void (*entry)(), unsigned number) {
    const size_t page = sysconf(_SC_PAGESIZE);
    // A GPU gives a thread up to 512 KiB. An odd count of pages spreads the stacks over the TLB.
    const size_t bytes = ((640 << 10) / page | 1) * page;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return false;
    stack_ = static_cast<char*>(memory);
    bytes_ = bytes;
    guard(page, number);
    // Tops that lay alike in their pages would all compete for a few cache sets.
    char* top = stack_ + bytes - 64 - number * 320 % 4096;
#if defined(CUWHEEL_UCONTEXT)
    getcontext(&registers_);
    registers_.uc_stack.ss_sp = stack_;
    registers_.uc_stack.ss_size = top - stack_;
    makecontext(&registers_, entry, 0);
#elif defined(__x86_64__)
    registers_ = {top - 8, nullptr, entry};  // As if a call had pushed a null return address.
#else
    registers_ = {top, nullptr, entry};
#endif
    return true;
  }

  bool holds(const void* local) const { return uintptr_t(local) - uintptr_t(stack_) < bytes_; }

  void destroy() {
    if (!stack_) return;
    forbid(stack_, bytes_, false);
    munmap(stack_, bytes_);
    stack_ = nullptr;
  }

  // Tells a check build that this thread of the block is about to run here.
  CUWHEEL_INLINE void announce([[maybe_unused]] unsigned thread) const {
    CUWHEEL_TELL(resume(thread, stack_, bytes_));
  }

  static void entered([[maybe_unused]] Fiber* from = nullptr) {
#ifdef CUWHEEL_ASAN
    __sanitizer_finish_switch_fiber(nullptr, from ? &from->bottom_ : nullptr,
                                    from ? &from->bytes_ : nullptr);
#endif
  }

  CUWHEEL_INLINE void switch_to(Fiber& next) {
#ifdef CUWHEEL_ASAN
    void* frames = nullptr;
    __sanitizer_start_switch_fiber(&frames, next.stack_ ? next.stack_ : next.bottom_, next.bytes_);
    swap(&registers_, &next.registers_);
    __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
#else
    swap(&registers_, &next.registers_);
#endif
  }

 private:
  void guard(size_t page, unsigned number) {
#ifdef __linux__
    madvise(stack_, bytes_, MADV_NOHUGEPAGE);
    constexpr int kGuardInstall = 102;  // Since Linux 6.13.
    if (madvise(stack_, page, kGuardInstall) == 0) return;
#endif
    // This kind of guard uses up the process's few mappings, so only the first warp gets one.
    if (number <= 32) mprotect(stack_, page, PROT_NONE);
  }

#ifdef CUWHEEL_UCONTEXT
  using Registers = ucontext_t;
  static void swap(Registers* from, Registers* to) { swapcontext(from, to); }
#else
  struct Registers {
    void* stack;
    void* frame;
    void (*resume)();
  };

  // Inline, so that the compiler saves only what is live, and no return is mispredicted.
  static CUWHEEL_INLINE void swap(Registers* from, Registers* to) {
    // clang-format off
#ifdef __x86_64__
    asm volatile(
        "leaq 1f(%%rip), %%rax\n"
        "movq %%rsp, (%0)\n movq %%rbp, 8(%0)\n movq %%rax, 16(%0)\n"
        "movq (%1), %%rsp\n movq 8(%1), %%rbp\n jmpq *16(%1)\n"
        "1:"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
          "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
          "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#ifdef __AVX512F__
          "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
          "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31",
          "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
          "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc", "memory");
#else
    register Registers* x0 asm("x0") = from;
    register Registers* x1 asm("x1") = to;
    asm volatile(
        "adr x16, 1f\n mov x2, sp\n stp x2, x29, [%0]\n str x16, [%0, 16]\n"
        "ldp x2, x29, [%1]\n ldr x16, [%1, 16]\n mov sp, x2\n mov x30, xzr\n br x16\n"
        "1: hint 36"  // A landing pad, where branch targets are enforced.
        : "+r"(x0), "+r"(x1)
        :
        : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
          "x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30",
#ifndef __APPLE__
          "x18",
#endif
#ifdef __ARM_FEATURE_SVE
          "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7",
          "p8", "p9", "p10", "p11", "p12", "p13", "p14", "p15",
#endif
          "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13",
          "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25",
          "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
#endif
    // clang-format on
  }
#endif

  Registers registers_;
  char* stack_ = nullptr;
  size_t bytes_ = 0;
#ifdef CUWHEEL_ASAN
  const void* bottom_ = nullptr;
#endif
};

}  // namespace cuwheel CUWHEEL_PRIVATE

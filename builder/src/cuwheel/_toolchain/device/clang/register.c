// Hands one device link's fat binary to the CUDA runtime. As the DLL loads, the host code of each
// source in MEMBERS calls in with the function that registers its kernels and variables.
#include <stdlib.h>

void** __cudaRegisterFatBinary(const void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);

// NVIDIA's tools find device code by the names of these sections.
__attribute__((section(".nv_fatbin"), aligned(8))) static const unsigned char images[] = {
#embed "images.fatbin"
};

__attribute__((section(".nvFatBinSegment"), aligned(8))) static const struct {
  int magic, version;
  const void *images, *unused;
} wrapper = {0x466243b1, 1, images, NULL};

#define COUNT(id) +1
static int members_left = MEMBERS(COUNT);
static void** handle;

static void unregister(void) { __cudaUnregisterFatBinary(handle); }

static void add_member(void (*register_symbols)(void**)) {
  if (!handle) handle = __cudaRegisterFatBinary(&wrapper);
  register_symbols(handle);
  if (--members_left) return;
  __cudaRegisterFatBinaryEnd(handle);
  atexit(unregister);
}

#define ENTRY(id)                                                                          \
  void __cudaRegisterLinkedBinary__nv_##id(void (*symbols)(void**), void*, void*, void*) { \
    add_member(symbols);                                                                   \
  }
MEMBERS(ENTRY)

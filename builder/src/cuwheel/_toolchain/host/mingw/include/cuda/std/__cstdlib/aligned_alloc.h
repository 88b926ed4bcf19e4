// libcu++ names this unless the compiler is MSVC. Windows' C library has none, so a call fails to
// link.
extern "C" void* aligned_alloc(__SIZE_TYPE__ alignment, __SIZE_TYPE__ size);

#include_next <cuda/std/__cstdlib/aligned_alloc.h>

// clang includes this header of cuRAND's in every source, whether or not the toolkit has cuRAND.
#if __has_include_next(<curand_mtgp32_kernel.h>)
#include_next <curand_mtgp32_kernel.h>
#endif

/* wine's requires GCC's built-ins, which NVIDIA's front end lacks in Microsoft mode. */
#pragma once

typedef char* va_list;
#ifdef __cplusplus
extern "C"
#endif
    void __cdecl __va_start(va_list*, ...);

#define _crt_va_start(list, last) __va_start(&list, last)
#define _crt_va_arg(list, type) (*(type*)((list += 8) - 8))
#define _crt_va_end(list) ((void)(list = 0))
#define _crt_va_copy(to, from) (to = from)

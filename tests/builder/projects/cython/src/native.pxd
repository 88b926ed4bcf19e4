cdef extern from "tiny.h":
    const char* backend()
    int scale(int x)

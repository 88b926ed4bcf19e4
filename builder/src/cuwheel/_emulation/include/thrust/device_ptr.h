// Thrust's CUDA back end declares its errors too, and programs count on that.
#include <thrust/system_error.h>

#include_next <thrust/device_ptr.h>

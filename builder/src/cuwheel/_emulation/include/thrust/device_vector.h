// Thrust's CUDA back end declares its errors too, and programs count on that.
#include_next <thrust/device_vector.h>
#include <thrust/system_error.h>

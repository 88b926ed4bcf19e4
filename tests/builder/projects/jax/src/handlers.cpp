#include <xla/ffi/api/ffi.h>

namespace ffi = xla::ffi;
using Floats = ffi::Buffer<ffi::F32>;

static ffi::Error on_cpu(Floats x, ffi::Result<Floats> y) {
  for (size_t i = 0; i < x.element_count(); ++i) y->typed_data()[i] = 2 * x.typed_data()[i];
  return ffi::Error::Success();
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(twice_cpu, on_cpu, ffi::Ffi::Bind().Arg<Floats>().Ret<Floats>());

#ifdef CUWHEEL_WITH_CUDA
#include "twice.h"

static ffi::Error on_cuda(void* stream, Floats x, ffi::Result<Floats> y) {
  const char* error = launch_twice(x.typed_data(), y->typed_data(), x.element_count(), stream);
  return error ? ffi::Error::Internal(error) : ffi::Error::Success();
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(
    twice_cuda, on_cuda,
    ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>().Arg<Floats>().Ret<Floats>());
#endif

// Copies to and from device variables.
#pragma once

#include "async.h"
#include "variables.h"

namespace cuwheel CUWHEEL_PRIVATE {

// A symbol is the variable itself or, as in the C interface, its address as a const void*. Any
// other temporary is the mistake of passing its address or its name.
template <class Symbol>
cudaError_t locate(Symbol&& symbol, size_t offset, size_t bytes, char*& out) {
  out = const_cast<char*>(&reinterpret_cast<const volatile char&>(symbol)) + offset;
  if constexpr (std::is_same_v<std::decay_t<Symbol>, const void*>) {
    out = static_cast<char*>(const_cast<void*>(symbol)) + offset;
    if (const auto error = require(symbol, cudaErrorInvalidSymbol)) return error;
    // Variable templates are not in the table.
    const Variable* const known = Variable::holding(symbol);
    if (known && known->start != uintptr_t(symbol)) return status(cudaErrorInvalidSymbol);
    return require(!known || (offset <= known->bytes && bytes <= known->bytes - offset));
  } else if constexpr (!std::is_lvalue_reference_v<Symbol>) {
    return status(cudaErrorInvalidSymbol);
  } else if constexpr (std::is_array_v<std::remove_reference_t<Symbol>> &&
                       !std::extent_v<std::remove_reference_t<Symbol>>) {
    return status();
  } else {
    return require(offset <= sizeof symbol && bytes <= sizeof symbol - offset);
  }
}

inline cudaError_t check_direction(cudaMemcpyKind kind, cudaMemcpyKind usual) {
  return require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
                 cudaErrorInvalidMemcpyDirection);
}

}  // namespace cuwheel CUWHEEL_PRIVATE

template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol&& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  char* to;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), offset, bytes, to))
    return error;
  if (const auto error = cuwheel::check_direction(kind, cudaMemcpyHostToDevice)) return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, Symbol&& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) {
  char* from;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), offset, bytes, from))
    return error;
  if (const auto error = cuwheel::check_direction(kind, cudaMemcpyDeviceToHost)) return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol&& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbolAsync(std::forward<Symbol>(symbol), from, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol&& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbolAsync(to, std::forward<Symbol>(symbol), bytes, offset, kind);
}

template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** out, Symbol&& symbol) {
  char* address;
  if (const auto error = cuwheel::locate(std::forward<Symbol>(symbol), 0, 0, address)) return error;
  return cuwheel::answer(out, address);
}
template <class Symbol>
cudaError_t cudaGetSymbolSize(size_t* out, const Symbol& symbol) {
  return cuwheel::answer(out, sizeof symbol);
}
inline cudaError_t cudaGetSymbolSize(size_t* out, const void* symbol) {
  const cuwheel::Variable* const known = cuwheel::Variable::holding(symbol);
  if (!known || known->start != uintptr_t(symbol)) return cuwheel::status(cudaErrorInvalidSymbol);
  return cuwheel::answer(out, known->bytes);
}

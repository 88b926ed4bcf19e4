// The routines of cublas.h: one handle, scalars by value, letters for options, and a last error.
#pragma once

#include "../../cublas_api.h"

namespace cuwheel CUWHEEL_PRIVATE {
namespace blas::legacy {

inline cublasContext context;
constexpr Handle handle = &context;  // It works without cublasInit, as on a GPU.
inline thread_local Status last_status = CUBLAS_STATUS_SUCCESS;

inline Status note(Status status) { return last_status = status; }

// The place of a letter among an option's, in either case. Any other letter is out of range.
template <class Option>
Option option(char letter, const char* letters) {
  for (int i = 0; letters[i]; ++i) {
    if (letters[i] == (letter | ' ')) return Option(i);
  }
  return Option(-1);
}

// Becomes what the routine with a handle takes in its place.
template <class T>
struct Argument {
  T value;
  operator T() const { return value; }
  template <class U = T, class = std::enable_if_t<std::is_floating_point_v<U>>>
  operator const T*() const {
    return &value;
  }
};
template <>
struct Argument<char> {
  char letter;
  operator Op() const { return option<Op>(letter, "ntc"); }
  operator Fill() const { return option<Fill>(letter, "lu"); }
  operator Diag() const { return option<Diag>(letter, "nu"); }
  operator Side() const { return option<Side>(letter, "lr"); }
};

template <auto& Routine, class Signature>
struct Adapted;

// A result is the routine's last parameter.
template <auto& Routine, class Result, class... Parameters>
struct Adapted<Routine, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    if constexpr (std::is_void_v<Result>) {
      note(Routine(handle, Argument<Parameters>{arguments}...));
    } else {
      Result result = 0;
      note(Routine(handle, arguments..., &result));
      return result;
    }
  }
};

// Here the product replaces `b`.
template <class T>
void trmm(char side, char fill, char op, char diag, int m, int n, T alpha, const T* a, int lda,
          T* b, int ldb) {
  using Letter = Argument<char>;
  note(blas::trmm<T>(handle, Letter{side}, Letter{fill}, Letter{op}, Letter{diag}, m, n, &alpha, a,
                     lda, b, ldb, b, ldb));
}

}  // namespace blas::legacy
}  // namespace cuwheel CUWHEEL_PRIVATE

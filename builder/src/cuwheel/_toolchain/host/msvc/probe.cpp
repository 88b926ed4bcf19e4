// Preprocessed, this tells which MSVC it is and what it builds for, in any display language.
// clang-format off
#if defined(_M_ARM64)
cuwheel_msvc _MSC_FULL_VER aarch64
#elif defined(_M_X64)
cuwheel_msvc _MSC_FULL_VER x86_64
#else
cuwheel_msvc _MSC_FULL_VER i386
#endif

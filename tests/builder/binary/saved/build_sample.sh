#!/bin/sh
# Builds sample.pyd, a Windows module that is only read and never run. It requires nvcc, and
# LLVM 22's clang-22, lld-link and llvm-dlltool.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

echo '__global__ void k(int* p) { *p = 1; }' >k.cu
set -- -fatbin --compress-mode=size -Xfatbin=-compress-all k.cu
nvcc "$@" -o linked.fatbin -gencode arch=compute_80,code=sm_80 -arch=sm_90
nvcc "$@" -o object.fatbin -rdc=true -arch=sm_90

imports() {
  printf 'LIBRARY %s.dll\nEXPORTS\n%s\n' "$1" "$2" >"$1.def"
  llvm-dlltool -m i386:x86-64 -d "$1.def" -l "$1.lib"
}
imports python3 PyModule_Create2
imports cublas64_13 cublasCreate_v2
imports a_name_with_room_for_those_of_the_tests 'by_number @7 NONAME'
imports nvcuda cuInit

clang-22 --target=x86_64-windows-msvc -std=c23 -O1 --embed-dir=. -c "$here/sample.c" -o sample.obj
lld-link /dll /noentry /nodefaultlib /brepro /opt:noref /delayload:nvcuda.dll /out:sample.pyd \
  sample.obj ./*.lib
install -m 644 sample.pyd "$here"

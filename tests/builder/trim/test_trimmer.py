"""The native program alone. g++ on the full text gives the right answer."""

import os
import re

import pytest
from generated_cxx import Generator

from harness import full, run

CXX = ("g++", "-std=c++20", "-Ilibrary")


def trimmed(trimmer, folder, library, program, side="host"):
    """The text, which is also left in trimmed.ii."""
    (folder / "library").mkdir()
    (folder / "library/library.h").write_text(library)
    (folder / "main.cpp").write_text(program)
    run(*CXX, "-E", "main.cpp", "-o", "full.ii", cwd=folder)
    variables = os.devnull if side == "host" else "variables"
    run(trimmer, side, "full.ii", "trimmed.ii", variables, "library", cwd=folder)
    return (folder / "trimmed.ii").read_text()


def outputs(folder):
    """Of the full program and of the trimmed one."""
    for name in ("full", "trimmed"):
        run(*CXX, "-w", f"{name}.ii", "-o", name, cwd=folder)
    return [run(folder / name).stdout for name in ("full", "trimmed")]


@pytest.mark.parametrize("seed", [*range(4), *full(*range(4, 300))])
def test_a_generated_program_chooses_the_same_declarations(trimmer, tmp_path, seed):
    generator = Generator(seed, size=120)
    text = trimmed(trimmer, tmp_path, generator.library(), generator.program())
    whole, cut = outputs(tmp_path)
    # The order in which instantiated members are initialised is unspecified.
    assert sorted(re.findall(r"\[\d+\]", cut)) == sorted(re.findall(r"\[\d+\]", whole))
    assert cut.rpartition("]")[2] == whole.rpartition("]")[2]
    assert text.count("return") < generator.library().count("return")


TRAPS = r"""
extern "C" int printf(const char*, ...);
namespace std {
template <class T> struct tuple_size;
template <decltype(sizeof 0) I, class T> struct tuple_element { using type = int; };
}
struct Any { Any(long) {} };
namespace other { struct Tag {}; }
using other::Tag;
inline int operator%(Tag, Any) { return 1; }
namespace lib {
struct Range { int items[2] = {1, 2}; };
inline int* begin(Range& r) { return r.items; }
inline int* end(Range& r) { return r.items + 2; }
struct Pair { template <int I> int get() const { return I + 3; } };
struct Base { virtual int which() { return 0; } };
struct Derived : Base { int which() { return 5; } };
inline Base* make() { return new Derived; }
template <class T> struct Never {};
template <class T> int operator%(Never<T>, int) { return 0; }
template <class T> int is_hidden(T x) { return !requires { x % 1; }; }
struct Left { friend int stranger(int x) { return x; } };
int stranger(int);
extern "C" inline int in_c() { return 7; }
template <class T> struct Whole { int unused_but_exported() { return 0; } };
template struct Whole<int>;
inline int by_alias() { return 8; }
template <int N> struct Compare { static constexpr bool value = N < 3; };
template <int N, bool = N < 3> struct Small { static constexpr int value = 9; };
inline int operator""_x(unsigned long long n) { return n; }
inline int member() { return 11; }
struct Hider { int member; static int ask() { using lib::member; return member(); } };
inline int later() { { int member = 0; (void)member; } return 12; }
inline const char* raw() { return R"x(};
# 1 "no marker"
)x"; }
#pragma pack(push, 1)
struct Unused { char c; int i; };
struct Packed { char c; int i; };
#pragma pack(pop)
typedef struct Opaque* Handle;
inline int nobody_calls_this() { return 0; }
}
template <> struct std::tuple_size<lib::Pair> { static constexpr int value = 2; };
"""
USES = r"""#include <library.h>
inline int own_and_unused() { return 0; }
int main() {
  lib::Range range;
  for (int x : range) printf("%d ", x);
  auto [a, b] = lib::Pair{};
  namespace short_name = lib;
  using namespace lib;
  printf("%d %d %d %d %d ", a, b, lib::make()->which(), stranger(6), in_c());
  printf("%d %d %d %d %d ", short_name::by_alias(), Small<1>::value, 10_x, Hider::ask(), later());
  printf("%d %d %d %c", Tag{} % 1, is_hidden(Tag{}), int(sizeof(Packed) + sizeof(Opaque*)), *raw());
}
"""


def test_what_the_language_finds_without_a_name_stays(trimmer, tmp_path):
    text = trimmed(trimmer, tmp_path, TRAPS, USES)
    assert outputs(tmp_path) == ["1 2 3 4 5 6 7 8 9 10 11 12 1 1 13 }"] * 2
    assert "unused_but_exported" in run("nm", "-C", tmp_path / "trimmed").stdout
    assert "own_and_unused" in text
    assert "nobody_calls_this" not in text
    assert "Unused" not in text


def test_messages_keep_their_files_lines_and_columns(trimmer, tmp_path):
    unused = "inline int unused() {\n  return 0;\n}\n"
    library = "".join(unused.replace("unused", f"unused{n}") for n in range(20))
    library += "struct Gone {}; inline int used() { int one; return 0; }\n"
    library += 'inline auto text() { return R"(\n\n)"; } inline void last() { int two; }\n'
    program = "\n\n#include <library.h>\nint main() {\n  int three; text(); last(); used();\n}\n"
    assert "unused" not in trimmed(trimmer, tmp_path, library, program)
    whole, cut = (
        run(*CXX, "-Wall", "-fsyntax-only", name, cwd=tmp_path).stdout
        for name in ("full.ii", "trimmed.ii")
    )
    assert whole.count("unused variable") == 3
    assert cut == whole


def test_a_device_pass_keeps_only_the_host_bodies_that_instantiate_kernels(trimmer, tmp_path):
    library = """
    template <class T> __attribute__((global)) void empty_kernel() {}
    template <class T> void launch() { auto address = empty_kernel<T>; }
    inline void names_kernel() { launch<void>(); }
    inline int on_host() { return 1234; }
    __attribute__((device)) int on_both();
    inline int on_both() { return 5678; }
    __attribute__((device)) constexpr int registered = 0;
    """
    program = "#include <library.h>\nint x = on_host() + on_both();"
    text = trimmed(trimmer, tmp_path, library, program, "device")
    assert "launch<void>" in text
    assert "5678" in text
    assert "1234" not in text
    assert "registered" in (tmp_path / "variables").read_text()


@pytest.mark.parametrize(
    "text", ["int f( {", '"open', "/* open", "int a<:1:>;", "#define X\n", "}"]
)
def test_a_text_that_it_cannot_read_is_refused(trimmer, tmp_path, text):
    (tmp_path / "in.ii").write_text(f'# 1 "a.cpp"\n{text}')
    done = run(trimmer, "host", "in.ii", "out.ii", os.devnull, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith("not trimmed: ")

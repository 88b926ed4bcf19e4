"""Programs that would still compile, and do something else, if too much were cut."""

import pytest
from test_trimmer import CXX, outputs, trimmed

from harness import run

PRINTF = 'extern "C" int printf(const char*, ...);\n'
ADD = PRINTF + 'template <class...> bool add() { return printf("1"); }\n'
ENTRY = "template <class T> struct Entry { static inline bool done = add(); };\n"
OBJECT = "struct Adder { Adder(int = 0) { add(); } };\n"

# Each prints 1 at loading, for the sake of a function that nobody calls.
REGISTRATIONS = {
    "comma": """
        template <class T> struct Entry { static inline bool done = add<T, int>(); };
        inline bool unused() { return Entry<int>::done; }""",
    "constant": OBJECT
    + """
        template <class T> struct Entry { static inline const Adder adder; };
        inline const void* unused() { return &Entry<int>::adder; }""",
    "constant outside": OBJECT
    + """
        template <class T> struct Entry { static const Adder adder; };
        template <class T> const Adder Entry<T>::adder;
        inline const void* unused() { return &Entry<int>::adder; }""",
    "parentheses": OBJECT
    + """
        template <class T> Adder adder(1);
        inline void* unused() { return &adder<int>; }""",
    "inherited variable": ENTRY + "struct Codec : Entry<Codec> { bool unused() { return done; } };",
    "inherited function": """
        template <class T> struct Entry {
          static bool touch() { return done; }
          static inline bool done = add();
        };
        struct Codec : Entry<Codec> { bool unused() { return touch(); } };""",
    "field": """
        template <class T> struct Entry {
          static inline bool done = add();
          bool touch() { return done; }
        };
        struct Codec { Entry<Codec> entry; bool unused() { return entry.touch(); } };""",
    "class defined later": """
        template <class T> struct Early { static inline int count = 0; };
        template <class T> struct Entry { static inline bool done = add(); };
        struct Late;
        inline Late* late() { ++Early<int>::count; return nullptr; }
        struct Late { template <class T> bool touch(T) { return Entry<T>::done; } };
        inline bool unused() { return late()->touch(0); }""",
    "operator": ENTRY
    + """
        struct Log {};
        template <class T> bool operator<<(Log, T) { return Entry<T>::done; }
        inline bool unused() { return Log{} << 0; }""",
    "operator for any type": ENTRY
    + """
        namespace lib {
        struct Log {};
        template <class T> bool operator!(T) { return Entry<T>::done; }
        }
        inline bool unused() { return !lib::Log{}; }""",
    "auto parameter": ENTRY
    + """
        inline bool touch(auto x) { return Entry<decltype(x)>::done; }
        inline bool unused() { return touch(0); }""",
}


@pytest.mark.parametrize("name", REGISTRATIONS)
def test_a_registration_still_runs(trimmer, tmp_path, name):
    trimmed(trimmer, tmp_path, ADD + REGISTRATIONS[name], "#include <library.h>\nint main() {}")
    assert outputs(tmp_path) == ["1", "1"]


def test_a_library_still_instantiates_the_projects_templates(trimmer, tmp_path):
    library = "inline bool unused() { return Entry<int>::done; }"
    trimmed(trimmer, tmp_path, library, ADD + ENTRY + "#include <library.h>\nint main() {}")
    assert outputs(tmp_path) == ["1", "1"]


# A library, the program's declarations, and an expression that gives 1.
CHOICES = {
    "braces deduce nothing": (
        """template <class T> int fill(T) { return 0; }
        template <class T> struct Other {};
        template <class T> int fill(Other<T>) { return 0; }
        template <class T> struct Span { T from, to; };
        template <class T> int fill(T, Span<T>) { return 1; }
        struct Box { long from, to; };
        inline int fill(long, Box) { return 0; }""",
        "",
        "fill(1, {2, 3})",
    ),
    "braces after an assignment": (
        """struct Shape {}; struct Circle : Shape {};
        struct Any { Any(int, int) {} }; struct Step { int x; int y; };
        inline int operator+=(Shape&, Any) { return 0; }
        inline int operator+=(Circle&, Step) { return 1; }""",
        "Circle circle; Any any(0, 0);",
        "(circle += {1, 2})",
    ),
    "friend under another name": (
        """namespace inner { struct Access {
          template <class T> static int has() { return requires(T x) { x.secret; }; }
        }; }
        namespace api { using inner::Access; }
        class Safe { friend struct api::Access; int secret; };""",
        "",
        "inner::Access::has<Safe>()",
    ),
    "specialisation under another name": (
        """constexpr int size = 0;
        namespace inner { constexpr int size = 1; template <class T> struct Trait {}; }
        namespace api { using inner::Trait; }""",
        "template <> struct api::Trait<int> { static constexpr int value = size; };",
        "api::Trait<int>::value",
    ),
    "conversion in an unnamed class": (
        """struct Vector {}; struct Scale {};
        inline int operator*(Scale, Vector) { return 0; }""",
        """struct { template <class T> operator T() const; } anything;
        template <class T> int scales(T x) { return requires { Scale{} * x; }; }""",
        "scales(anything)",
    ),
}


@pytest.mark.parametrize("name", CHOICES)
def test_the_same_declaration_is_chosen(trimmer, tmp_path, name):
    library, own, value = CHOICES[name]
    main = f'int main() {{ printf("%d", {value}); }}'
    trimmed(trimmer, tmp_path, PRINTF + library, f"#include <library.h>\n{own}\n{main}")
    assert outputs(tmp_path) == ["1", "1"]


BOX = "namespace inner { template <class T> struct Box { int wanted() { return 0; } }; }\n"
# A library, a program, and a part of a symbol that its object has.
SYMBOLS = {
    "instantiation through a directive": (
        BOX + "namespace api { using namespace inner; }",
        "api::Box<char> box; template struct api::Box<int>;",
        "wanted",
    ),
    "instantiation through a declaration": (
        BOX,
        "using inner::Box; template struct Box<int>;",
        "wanted",
    ),
    "exported constant": ("extern const int wanted; constexpr int wanted = 1;", "", "wanted"),
    "renamed built-in": (
        'extern "C" float expf(float) noexcept __asm__("wanted");',
        "float f(float x) { return __builtin_expf(x); }",
        "wanted",
    ),
}


@pytest.mark.parametrize("name", SYMBOLS)
def test_an_object_has_the_same_symbols(trimmer, tmp_path, name):
    library, program, symbol = SYMBOLS[name]
    trimmed(trimmer, tmp_path, library, f"#include <library.h>\n{program}")
    run(*CXX, "-c", "full.ii", "trimmed.ii", cwd=tmp_path)
    whole, cut = (run("nm", "-j", tmp_path / name).stdout for name in ("full.o", "trimmed.o"))
    assert symbol in whole
    assert cut == whole


def test_a_launch_finds_kernels_by_its_arguments(trimmer, tmp_path):
    library = """namespace lib {
    struct View {};
    template <class T> __attribute__((global)) void fill(View, T) { 1234; }
    }"""
    program = "#include <library.h>\nvoid f() { fill<<<1, 1>>>(lib::View{}, 0); }"
    assert "1234" in trimmed(trimmer, tmp_path, library, program, "device")


def test_a_function_is_for_the_device_if_any_declaration_says_so(trimmer, tmp_path):
    library = """
    struct Pair { friend __attribute__((device)) int sum(Pair); };
    inline int sum(Pair) { return 1234; }
    __attribute__((device)) int first(), second();
    inline int second() { return 5678; }
    """
    program = "#include <library.h>\nint x = sum(Pair{}) + second();"
    text = trimmed(trimmer, tmp_path, library, program, "device")
    assert "1234" in text
    assert "5678" in text

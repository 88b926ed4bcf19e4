"""A random C++ library, and a program that prints which of its declarations the compiler chooses.

Each question is asked through a concept, so that "none" and "ambiguous" are answers too, and every
combination compiles.
"""

import random
from dataclasses import dataclass

SPACES = ["", "a", "a::b", "a::b::c", "a::inline v1", "d", "d::b", "e"]
FUNCTIONS = ["f", "g", "swap", "size", "get"]
OPERATORS = ["+", "<<", "^", "<"]
METHODS = ["f", "size", "run", "value"]


@dataclass(frozen=True)
class Type:
    space: str
    name: str
    kind: str

    def spelled(self, inside="?", argument="int"):
        outer = "".join(f"::{part}" for part in self.space.split("::") if part)
        prefix = "" if inside == self.space else f"{outer.replace('::inline v1', '')}::"
        return f"{prefix}{self.name}<{argument}>" if self.kind == "template" else prefix + self.name


class Generator:
    def __init__(self, seed, size):
        self.random = random.Random(seed)
        self.types, self.traits, self.questions = [], [], []
        self.taken, self.count = set(), 0
        self.lines = ['extern "C" int printf(const char*, ...);']
        self.lines += [f"namespace {space} {{}}" for space in SPACES if space]
        makers = [self.add_type] * 3 + [self.add_function] * 6 + [self.add_question] * 3
        makers += [self.add_trait, self.add_specialisation, self.add_using, self.add_effect]
        for make in [self.add_type, self.add_trait, *self.random.choices(makers, k=size)]:
            space = self.random.choice(SPACES)
            text = make(space)
            self.lines.append(f"namespace {space} {{ {text} }}" if space else text)

    def library(self):
        return "\n".join(self.lines) + "\n"

    def program(self):
        """It names only a few of the types, so that the others can be cut."""
        types = [t.spelled() for t in self.random.sample(self.types, min(3, len(self.types)))]
        questions = self.random.sample(self.questions, min(8, len(self.questions)))
        types.append("int")
        calls = [
            f'printf("%d ", {question}({x}{{}}, {self.random.choice(types)}{{}}));'
            for question in questions
            for x in types
        ]
        return "#include <library.h>\nint main() {\n" + "\n".join(calls) + "\n}\n"

    def number(self):
        self.count += 1
        return self.count

    def is_new(self, *key):
        known = key in self.taken
        self.taken.add(key)
        return not known

    def some_class(self):
        return self.random.choice([t for t in self.types if t.kind != "enum"] or [None])

    def add_type(self, space):
        name, kind = f"T{self.number()}", self.random.choice(["plain", "plain", "template", "enum"])
        other = self.some_class()
        self.types.append(Type(space, name, kind))
        if kind == "enum":
            return f"enum {self.random.choice(['', 'class'])} {name} {{ k{name} }};"
        base = other if other and self.random.random() < 0.3 else None
        function, operator = self.random.choice(FUNCTIONS), self.random.choice(OPERATORS)
        method, late = self.random.sample(METHODS, 2)
        virtual = self.random.choice(["", "virtual"])
        options = [
            f"{self.random.choice(['', 'explicit'])} {name}(int) {{}}",
            f"{virtual} int {method}() const {{ return {self.number()}; }}",
            f"friend int {function}(const {name}&, long) {{ return {self.number()}; }}",
            f"friend int operator{operator}(const {name}&, char) {{ return {self.number()}; }}",
            f"int {late}() const;",
        ]
        if other and not base:
            options.append(f"{name}(const {other.spelled(space)}&) {{}}")
            options.append(f"operator {other.spelled(space)}() const {{ return {{}}; }}")
        members = [option for option in options if self.random.random() < 0.4]
        head = "template <class U> " if kind == "template" else ""
        bases = f" : {base.spelled(space)}" if base else ""
        text = f"{head}struct {name}{bases} {{ {name}() {{}} {' '.join(members)} }};"
        if f"int {late}() const;" in members:
            owner = f"{name}<U>" if head else name
            text += f"\n{head}inline int {owner}::{late}() const {{ return {self.number()}; }}"
        return text

    def add_function(self, space):
        name = self.random.choice([*FUNCTIONS, *(f"operator{symbol}" for symbol in OPERATORS)])
        first, second = self.random.choice(self.types), self.random.choice([*self.types, None])
        deduced = first.kind == "template" and self.random.random() < 0.7
        if not self.is_new(name, first, second):
            return ""
        head, form = "inline", self.random.choice(["{}", "const {}&", "{}&"])
        left = form.format(first.spelled(space, "U" if deduced else "int"))
        right = f"const {second.spelled(space)}&" if second else "int"
        if deduced:
            head = "template <class U>"
        elif self.random.random() < 0.2:
            wanted = self.random.choice(METHODS)
            head, right = f"template <class U> requires requires(U u) {{ u.{wanted}(); }}", "U"
            if not self.is_new(name, first, "constrained"):
                return ""
        return f"{head} int {name}({left} x, {right}) {{ (void)x; return {self.number()}; }}"

    def add_trait(self, space):
        self.traits.append(Type(space, f"Trait{self.number()}", "template"))
        body = f"static constexpr int value = {self.number()};"
        return f"template <class U> struct {self.traits[-1].name} {{ {body} }};"

    def add_specialisation(self, _):
        trait, subject = self.random.choice(self.traits), self.random.choice(self.types)
        if self.is_new(trait, subject):
            head = "template <class U>" if subject.kind == "template" else "template <>"
            name = trait.spelled(argument=subject.spelled("", "U")).removeprefix("::")
            self.lines.append(f"{head} struct {name} {{ enum {{ value = {self.number()} }}; }};")
        return ""

    def add_using(self, space):
        other = self.random.choice(["a", "a::b", "d::b", "e"])
        if self.random.random() < 0.5:
            return f"using namespace ::{other};"
        name, subject = self.random.choice(FUNCTIONS), self.random.choice(self.types)
        if not self.is_new(name, subject):
            return ""
        declared = f"int {name}({subject.spelled()}, int, int);"
        self.lines.append(f"namespace {other} {{ {declared} }}")
        return "" if other == space else f"using ::{other}::{name};"

    def add_effect(self, _):
        n = self.number()
        say = f'printf("[{n}] ")'
        return self.random.choice(
            [
                f"static int v{n} = {say};",
                f"struct S{n} {{ S{n}(int) {{ {say}; }} }};"
                f"constexpr int c{n} = 0; S{n} s{n}(c{n});",
                f"struct S{n} {{ static inline int v = {say}; }};",
                f"struct S{n} {{ S{n}() {{ {say}; }} }} inline s{n}{{}};",
                f"__attribute__((constructor)) static void init{n}() {{ {say}; }}",
                f"template <class U> struct R{n} {{ static int v;"
                f"static int use() {{ return v; }} }};"
                f"template <class U> int R{n}<U>::v = {say};"
                f"using A{n} = R{n}<int>; inline int unused{n}() {{ return A{n}::use(); }}",
            ]
        )

    def add_question(self, space):
        function, operator = self.random.choice(FUNCTIONS), self.random.choice(OPERATORS)
        asked = self.random.choice(
            [
                f"{function}(x, y)",
                f"{function}(x, y)",
                f"x {operator} y",
                f"x {operator} y",
                f"x.{self.random.choice(METHODS)}()",
                f"{self.random.choice(self.traits).spelled(space, 'X')}::value",
            ]
        )
        name = f"ask{self.number()}"
        self.questions.append(Type(space, name, "plain").spelled())
        using = self.random.choice(["", "", "using namespace ::d::b;"])
        return (
            f"template <class X, class Y> int {name}(X x, Y y) {{ {using} "
            f"if constexpr (requires {{ int({asked}); }}) return int({asked}); else return -1; }}"
        )

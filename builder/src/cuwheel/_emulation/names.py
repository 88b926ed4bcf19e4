"""What a file's declarations say of its names, by spelling alone and without regard to scope."""

import re
from collections.abc import Iterable

from cuwheel._emulation import syntax
from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens

ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="])
INTEGER = re.compile(
    r"char|short|int|long|signed|unsigned|u(char|short|int|long)|(s?size|ptrdiff|u?int\w+)_t"
)
_OTHER_TYPE = re.compile(r"void|bool|float|double|auto|_*(nv_)?(half|bfloat16)2?|\w+_t")
_BEFORE_VALUES = ("return", "else", "do", "case", "goto", "sizeof", "delete", "and", "or", "not")
_BEFORE_CALLS = (*_BEFORE_VALUES, "const", "operator", "new", "unsigned", "typedef")
_BEFORE_TYPES = ("struct", "class", "union", "enum", "typename", "using")
_AFTER_VARIABLES = ASSIGNMENTS | {".", "->", "++", "--"}
_AFTER_DECLARATORS = ("=", ";", ",", ")", "[", "{", ":", ">")


class Names:
    def __init__(self, tokens: Tokens, functions: Iterable[Function]) -> None:
        self._tokens = tokens
        self.aliases: set[str] = set()
        """With the parameters of templates: the types that may turn out to be numbers."""
        self.classes: set[str] = set()
        self.templates: set[str] = set()
        self.functions: dict[str, list[int]] = {}
        self.unbindable: set[str] = set()
        """Bit-fields and packed members, to which no reference binds."""
        for at in range(len(tokens.words)):
            if tokens.is_name(at):
                self._note(at)
        for function in functions:
            name = function.parameters - 1
            self.functions.setdefault(tokens[name], []).append(name)
        self.variables = set(self.variables_in(range(len(tokens.words))))

    def variables_in(self, span: Iterable[int]) -> dict[str, str]:
        """With the word before each one's first mention, which is the end of its type."""
        tokens, found = self._tokens, dict[str, str]()
        for at in span:
            if not tokens.is_name(at) or self._names_a_type(at):
                continue
            word, after = tokens[at], tokens[at + 1]
            is_declared = after in _AFTER_DECLARATORS and self._follows_type(at)
            is_keyword = INTEGER.fullmatch(word) or (
                _OTHER_TYPE.fullmatch(word) and "_" not in word
            )
            if (is_declared or after in _AFTER_VARIABLES) and not is_keyword:
                found.setdefault(word, tokens[at - 1])
        return found

    def is_type(self, word: str) -> bool:
        """Or is one somewhere in the file."""
        is_built_in = INTEGER.fullmatch(word) or _OTHER_TYPE.fullmatch(word)
        return bool(is_built_in) or word in self.aliases or word in self.classes

    def may_be_integer(self, word: str) -> bool:
        if INTEGER.fullmatch(word):
            return True
        is_alias = word in self.aliases or word.endswith("_t")
        return is_alias and word not in self.variables and word not in self.functions

    def _names_a_type(self, at: int) -> bool:
        tokens = self._tokens
        if tokens[at] not in self.aliases or tokens[at - 1] in _BEFORE_TYPES:
            return tokens[at - 1] in _BEFORE_TYPES
        is_typedef = tokens[at + 1] in (";", ",", "[")
        is_typedef = is_typedef and tokens[syntax.statement_start(tokens, at)] == "typedef"
        return is_typedef or tokens[at - 1] in ("const", "volatile", "}")

    def _follows_type(self, at: int) -> bool:
        tokens = self._tokens
        at -= 1
        while tokens[at] in ("*", "&"):
            at -= 1
        return tokens[at] == ">" or (tokens.is_name(at) and tokens[at] not in _BEFORE_VALUES)

    def _note(self, at: int) -> None:
        tokens = self._tokens
        word, before, after = tokens[at], tokens[at - 1], tokens[at + 1]
        if word == "typedef":
            self.aliases.add(tokens[tokens.find(at, ";") - 1])
        elif word == "template" and after == "<":
            self._note_template(at + 1)
        elif word in ("packed", "__packed__") and before in ("(", ",", "::"):
            self._note_packed(at)
        elif (before == "using" and after == "=") or (
            before in ("class", "typename") and after in (",", ">", "=")
        ):
            self.aliases.add(word)
        elif before in ("struct", "class", "union", "enum"):
            self.classes.add(word)
        elif after == ":" and (tokens.is_name(at - 1) or before == ","):
            if self._is_bit_field(at):
                self.unbindable.add(word)
        elif after == "(" and tokens.is_name(at - 1) and before not in _BEFORE_CALLS:
            self.functions.setdefault(word, []).append(at)

    def _is_bit_field(self, at: int) -> bool:
        tokens = self._tokens
        while tokens[at] not in (";", "{", "}", "(", "?", "case", "class", "struct", ""):
            at = tokens.before(at)
        return tokens[at] in (";", "{", "}")

    def _note_template(self, at: int) -> None:
        tokens, depth = self._tokens, 0
        while tokens[at] not in ("{", ";", ""):
            depth += (tokens[at] == "<") - (tokens[at] == ">")
            at = tokens.after(at)
            if not depth and tokens.is_name(at) and tokens[at + 1] in ("(", "{", "=", ":", ";"):
                self.templates.add(tokens[at])

    def _note_packed(self, at: int) -> None:
        tokens = self._tokens
        while tokens[at] not in (";", "{", "}", ""):
            at -= 1
        start = tokens.partner[at] if tokens[at] == "}" else at
        span = range(start, tokens.find(at + 1, ";"))
        self.unbindable.update(tokens[at] for at in span if tokens[at + 1] in (";", ",", "["))

"""The text of one asm statement as C++: its scopes, registers, labels and operands."""

import re
from collections import ChainMap
from dataclasses import dataclass, field
from typing import NamedTuple

from cuwheel._emulation.ptx import text
from cuwheel._emulation.ptx.instruction import Instruction, Operand
from cuwheel._emulation.ptx.text import NAMESPACE, Unknown

_SPECIAL = {
    "%laneid": "$lane()",
    "%warpid": "$rank() / 32",
    "%nwarpid": "64",
    "%lanemask_eq": "1u << $lane()",
    "%lanemask_lt": "(1u << $lane()) - 1",
    "%lanemask_le": "(2u << $lane()) - 1",
    "%lanemask_gt": "~1u << $lane()",
    "%lanemask_ge": "~0u << $lane()",
    "%smid": "$multiprocessor()",
    "%nsmid": "::cuwheel::cores()",
    "%dynamic_smem_size": "$dynamic_bytes()",
    "WARP_SZ": "32",
    **dict.fromkeys(("%clock", "%clock64", "%globaltimer"), "::clock64()"),
    **{f"%tid.{axis}": f"::threadIdx.{axis}" for axis in "xyz"},
    **{f"%ntid.{axis}": f"::blockDim.{axis}" for axis in "xyz"},
    **{f"%ctaid.{axis}": f"::blockIdx.{axis}" for axis in "xyz"},
    **{f"%nctaid.{axis}": f"::gridDim.{axis}" for axis in "xyz"},
}
_OPERATORS = ("+", "-", "*", "&", "|", "^", "~", "!", "<<", "(", ")")
_DECLARATION = re.compile(r"\.reg ?\.(pred|[busf](?:8|16|32|64)|f16x2) (.+)")
_DECLARED = re.compile(r"(%?[A-Za-z_$][\w$]*)(?: < (\d{1,3}) >)?")


class _Register(NamedTuple):
    variable: str
    is_predicate: bool = False


@dataclass
class _Scope:
    declarations: list[str] = field(default_factory=list)
    """They come first, since C++ cannot jump over one."""
    code: list[str] = field(default_factory=list)

    def block(self) -> str:
        return f"{{{' '.join([*self.declarations, *self.code])}}}"


class Program:
    """No word of the text reaches the C++: names are numbered, and numbers are respelled."""

    def __init__(self, place: int, can_return: bool) -> None:
        self.meets = False
        """Whether lanes meet in it without a mask."""
        self._place, self._can_return = place, can_return
        self._registers = ChainMap[str, _Register]()
        self._count = 0
        self._scopes = [_Scope()]
        self._labels: dict[str, str] = {}

    def add_operand(self, name: str) -> str:
        """Returns its variable."""
        register = self._add(f"%{self._count}")
        self._registers[f"%[{name}]"] = register
        return register.variable

    def translated(self, source: str) -> str:
        statements = list(text.statements(source))
        for label in (words[0] for words in statements if words[1:] == [":"]):
            if label in self._labels:
                raise Unknown(f"two labels {label!r}")
            self._labels[label] = f"cuwheel_label_{self._place}_{len(self._labels)}"
        for words in statements:
            if words == ["{"]:
                self._scopes.append(_Scope())
                self._registers = self._registers.new_child()
            elif words == ["}"] and len(self._scopes) > 1:
                inner = self._scopes.pop()
                self._scopes[-1].code.append(inner.block())
                self._registers = self._registers.parents
            elif words[0].startswith(".reg"):
                self._declare(words)
            elif words[0] != ".pragma":
                self._scopes[-1].code.append(self._statement(words))
        if len(self._scopes) > 1:
            raise Unknown("a brace that it does not close")
        return self._scopes[0].block().replace("$", NAMESPACE)

    def _add(self, name: str, is_predicate: bool = False) -> _Register:
        self._registers[name] = _Register(f"cuwheel_r{self._count}", is_predicate)
        self._count += 1
        return self._registers[name]

    def _declare(self, words: list[str]) -> None:
        found = _DECLARATION.fullmatch(" ".join(words))
        for part in found[2].split(" , ") if found else [""]:
            if not found or not (declared := _DECLARED.fullmatch(part)):
                raise Unknown(f"the declaration {' '.join(words)!r}")
            for suffix in range(int(declared[2])) if declared[2] else [""]:
                variable = self._add(f"{declared[1]}{suffix}", found[1] == "pred").variable
                self._scopes[-1].declarations.append(f"[[maybe_unused]] $Bits {variable} = 0;")

    def _statement(self, words: list[str]) -> str:
        if words[1:] == [":"]:
            return f"{self._labels[words[0]]}: __attribute__((unused));"
        if words[0] == "@" and len(words) > (end := 3 if "!" in words[:2] else 2):
            return f"if ({self._bits(words[1:end], 'pred')}) {{{self._statement(words[end:])}}}"
        if words[0] in ("bra", "bra.uni") and words[-1] in self._labels and len(words) == 2:
            return f"goto {self._labels[words[1]]};"
        if words == ["exit"]:
            if not self._can_return:
                raise Unknown("'exit' outside a kernel's own body")
            return "return;"
        while words[1:] and words[1][0] == ".":  # Macros leave spaces between the modifiers.
            words = [words[0] + words[1], *words[2:]]
        instruction = Instruction(words[0])
        code = instruction.translated([self._operand(part) for part in text.split(words[1:])])
        if instruction.meets:
            self.meets = True
            return f"{{ const ::cuwheel::Path cuwheel_path({self._place}); {code} }}"
        return code

    def _operand(self, words: list[str]) -> Operand:
        is_address, is_vector = (words[:1] + words[-1:] == [*pair] for pair in ("[]", "{}"))
        if is_vector:
            parts = text.split(words[1:-1])
        elif is_address:
            parts = [words[1:-1]]
        else:
            has_two = words[1:2] == ["|"] and self._is_predicate(words[2:])
            parts = [words[:1], words[2:]] if has_two else [words]
        if not parts or not all(parts):
            raise Unknown("an empty operand")
        return Operand(
            "address" if is_address else "vector" if is_vector else "scalar",
            self._is_predicate(parts[0]),
            len(parts),
            lambda kind: [self._bits(part, kind) for part in parts],
            lambda: [self._target(part) for part in parts],
        )

    def _is_predicate(self, words: list[str]) -> bool:
        return any(self._registers[w].is_predicate for w in words if w in self._registers)

    def _target(self, words: list[str]) -> str:
        """Empty if the value is dropped."""
        if words != ["_"] and (len(words) > 1 or words[0] not in self._registers):
            raise Unknown(f"the destination {' '.join(words)!r}")
        return self._registers[words[0]].variable if words != ["_"] else ""

    def _bits(self, words: list[str], kind: str) -> str:
        if (bits := text.real_bits(words, kind)) is not None:
            return f"$Bits({bits}ull)"
        code = " ".join(map(self._term, words))
        return code if code.isidentifier() else f"$Bits({code})"

    def _term(self, word: str) -> str:
        if word in self._registers:
            return self._registers[word].variable
        if word in _SPECIAL:
            return f"({_SPECIAL[word]})"
        if word in _OPERATORS:
            return word
        if (number := text.integer(word)) is None:
            raise Unknown(f"the operand {word!r}")
        return f"{number}ull"

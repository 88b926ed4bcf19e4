"""Finding an instruction's form in the tables, and writing its C++."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from cuwheel._emulation.ptx import arithmetic, cooperation
from cuwheel._emulation.ptx.form import Form
from cuwheel._emulation.ptx.text import Unknown

_TYPE = re.compile(r"pred|[bus](8|16|32|64)|f32|f64|tf32|b?f16(x2)?")
_ROUNDINGS = {"rn": "rn", "rz": "rz", "rm": "rd", "rp": "ru"}
# They concern only the GPU's caches.
_HINT = re.compile(r"L[12]::(evict_\w+|no_allocate|(64|128|256)B|cache_hint)")


class Operand(NamedTuple):
    shape: str
    """scalar, vector or address."""
    is_predicate: bool
    parts: int
    bits: Callable[[str], list[str]]
    """The C++ that reads each part as a type."""
    targets: Callable[[], list[str]]


@cache
def _forms(name: str) -> list[Form]:
    every = (*arithmetic.forms(), *cooperation.forms())
    return [form for form in every if name in form.opcode.split(".")[0].split("|")]


def _in_cpp(kind: str) -> str:
    return "$" + re.sub(r"^b(?=\d)", "u", kind.removesuffix("x2"))


def _width(kind: str) -> int:
    return int(re.sub(r"\D", "", kind.removesuffix("x2")) or 1)


class Instruction:
    def __init__(self, opcode: str) -> None:
        self.meets = False
        self._opcode = opcode
        # The order of mma's two layouts is the only one that counts.
        name, *parts = re.sub(r"(row|col)\.(row|col)", r"\1_\2", opcode).split(".")
        self._types = [part for part in parts if _TYPE.fullmatch(part)]
        others = {part for part in parts if part not in self._types and not _HINT.fullmatch(part)}
        self._modifiers = {part.replace("shared::cta", "shared") for part in others}
        self._forms = [form for form in _forms(name) if self._is_spelled_as(form)]
        if not self._forms:
            raise Unknown(f"the instruction {opcode!r}")
        self._kinds = dict(zip("TSRQ", self._types, strict=False))
        if self._types:
            self._kinds["W"] = f"{self._types[0][0]}{2 * _width(self._types[0])}"
        rounding = next((_ROUNDINGS[m[:2]] for m in self._modifiers if m[:2] in _ROUNDINGS), "rn")
        self._fields = {letter: _in_cpp(kind) for letter, kind in self._kinds.items()}
        self._fields |= {"round": f"::cuwheel::Rounding::{rounding}", "mode": rounding}
        self._fields["N"] = str(_width(self._kinds.get("T", "")))

    def _is_spelled_as(self, form: Form) -> bool:
        left = set(self._modifiers)
        for choice in form.opcode.split(".")[1:]:
            found = left.intersection(choice.rstrip("?").split("|"))
            if len(found) > 1 or not (found or choice.endswith("?")):
                return False
            left -= found
        choices = [choice.split("|") for choice in form.types.split()]
        has_types = len(choices) == len(self._types)
        return not left and has_types and all(map(list.__contains__, choices, self._types))

    def translated(self, operands: Sequence[Operand]) -> str:
        operands = operands[:-1] if "L2::cache_hint" in self._opcode else operands
        for form in self._forms:
            result, _, rest = form.operands.rpartition("=")
            wanted = [*result.split(), *rest.split()]
            if len(wanted) == len(operands) and all(map(self._fits, wanted, operands)):
                self.meets = form.meets
                first = len(result.split())
                sources = list(zip(wanted[first:], operands[first:], strict=True))
                if not result:
                    return f"{self._filled(form.code, sources)};"
                return self._assignment(form, wanted[0], operands[0], sources)
        raise Unknown(f"these operands of {self._opcode!r}")

    def _kind(self, wanted: str) -> str:
        name = wanted.removeprefix("raw:").partition("*")[0]
        return self._kinds.get(name, name)

    def _fits(self, wanted: str, operand: Operand) -> bool:
        if wanted[0] == "[" or operand.shape == "address":
            return wanted[0] == "[" and operand.shape == "address"
        if "*" in wanted:
            count = int(wanted.partition("*")[2])
            return operand.parts == count and (operand.shape == "vector" or count == 1)
        is_allowed = not operand.is_predicate or self._kind(wanted) == "pred"
        return is_allowed and operand.shape == "scalar"

    def _assignment(
        self, form: Form, wanted: str, result: Operand, sources: Sequence[tuple[str, Operand]]
    ) -> str:
        kind = self._kind(wanted)
        if "*" in wanted or wanted.startswith("raw:"):
            value = self._filled(form.code, sources)
        elif not any(each.endswith("x2") for each in self._types):
            value = self._put(kind, self._filled(form.code, sources))
        else:
            # With two scalar sources, as in cvt, the first gives the upper half.
            is_split = self._types[-1].endswith("x2")
            low = self._filled(form.code, sources if is_split else sources[1:])
            high = self._filled(form.code, sources, 16 if is_split else 0)
            value = f"$pack<32>({{{self._put(kind, low)}, {self._put(kind, high)}}})"
        if "*" in wanted:
            values = [f"cuwheel_first.at[{i}]" for i in range(result.parts)]
        elif result.parts == 1:
            values = ["$Bits(cuwheel_first)"]
        elif form.second:
            values = ["$Bits(cuwheel_first)", "cuwheel_second"]
            value += f"; const bool cuwheel_second = {self._filled(form.second, sources)}"
        else:
            raise Unknown(f"two destinations of {self._opcode!r}")
        pairs = zip(result.targets(), values, strict=True)
        stores = "".join(f" {target} = {each};" for target, each in pairs if target)
        return f"{{ [[maybe_unused]] const auto cuwheel_first = {value};{stores} }}"

    def _flushed(self, kind: str, bits: str) -> str:
        return f"$flush<{_in_cpp(kind)}>({bits})" if self._flushes(kind) else bits

    def _flushes(self, kind: str) -> bool:
        if "ftz" not in self._modifiers or "f" not in kind:
            return False
        # A conversion flushes only single precision, and not on its way to a narrower format.
        is_narrowing = self._opcode.startswith("cvt") and "f16" in self._types[0]
        return not is_narrowing and (kind == "f32" or "f32" not in self._types)

    def _put(self, kind: str, value: str) -> str:
        name = _in_cpp(kind)
        if "sat" in self._modifiers:
            value = f"$clamp<{name}>({value})"
        if "relu" in self._modifiers:
            value = f"$relu({value})"
        put = "$put_flushed" if self._flushes(kind) else "$put"
        bits = f"{put}<{name}>({value}, {self._fields['round']})"
        return f"$keep_finite<{name}>({bits})" if "satfinite" in self._modifiers else bits

    def _filled(self, code: str, sources: Sequence[tuple[str, Operand]], shift: int = 0) -> str:
        fields = {**self._fields, "first": "cuwheel_first"}
        for letter, (wanted, operand) in zip("abcd", sources, strict=False):
            kind = "u64" if wanted[0] == "[" else self._kind(wanted)
            parts = operand.bits(kind)
            if "*" in wanted:
                fields[letter.upper()] = f"{{{', '.join(parts)}}}"
                continue
            if len(parts) > 1:
                raise Unknown(f"these operands of {self._opcode!r}")
            bits = f"({parts[0]} >> {shift})" if shift and kind.endswith("x2") else parts[0]
            if wanted == "[shared]" or (wanted == "[]" and "shared" in self._modifiers):
                bits = f"$Windows::pointer({bits})"
            fields[letter.upper()] = bits
            fields[letter] = f"$get<{_in_cpp(kind)}>({self._flushed(kind, bits)})"
        return code.format_map(fields)

"""GPU architectures, and the ways that tools spell lists of them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

DEFAULT_ARCHS = "60 70 75 80 86 89 90+PTX"

# "nvcc" stands for CMake too: to both, a bare 86 means machine code and PTX.
Dialect = Literal["cuwheel", "nvcc", "torch"]

_KEYWORDS = ("native", "all-major", "all")
_TOKEN = re.compile(r"(sm_?|compute_)?([1-9]\d?)\.?(\d)([af]?)(\+ptx|-real|-virtual)?")
_TORCH_NAMES = {
    "kepler": "3.5+PTX",
    "kepler+tesla": "3.7",
    "maxwell": "5.0 5.2+PTX",
    "maxwell+tegra": "5.3",
    "pascal": "6.0 6.1+PTX",
    "volta": "7.0+PTX",
    "volta+tegra": "7.2",
    "turing": "7.5+PTX",
    "ampere": "8.0 8.6+PTX",
    "ampere+tegra": "8.7",
    "ada": "8.9+PTX",
    "hopper": "9.0+PTX",
    "blackwell": "10.0 10.3 12.0 12.1+PTX",
    "blackwell+tegra": "11.0",
    "rubin": "10.7+PTX",
}
_TORCH_NAME = re.compile(r"\b[a-z]{3,}(\+tegra|\+tesla)?\b")
_CMAKE_FALSE = ("0", "off", "no", "false", "n", "ignore", "notfound")


class Arch(NamedTuple):
    number: int
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.number}{self.suffix}"


@dataclass(frozen=True)
class Archs:
    """Machine code for each of `real`, and PTX for each of `virtual`."""

    real: frozenset[Arch] = frozenset()
    virtual: frozenset[Arch] = frozenset()
    keywords: frozenset[str] = frozenset()
    """Words such as `native`, until `expand` replaces them."""

    @property
    def all(self) -> list[Arch]:
        return sorted(self.real | self.virtual)

    @property
    def specific(self) -> list[Arch]:
        """Those with a suffix. nvlink's LTO drops it, and then refuses instructions like wgmma."""
        return [arch for arch in self.all if arch.suffix]

    @staticmethod
    def union(parts: Iterable["Archs"]) -> "Archs":
        listed = list(parts)
        real = frozenset(arch for part in listed for arch in part.real)
        return Archs(real, frozenset(arch for part in listed for arch in part.virtual))

    def names(self) -> list[str]:
        """Spelled as the `archs` setting takes them."""
        return list(map(self._name, self.all))

    def _name(self, arch: Arch) -> str:
        if arch not in self.real:
            return f"{arch}-virtual"
        return f"{arch}+PTX" if arch in self.virtual else str(arch)

    def __str__(self) -> str:
        return " ".join([*self.names(), *sorted(self.keywords)])

    def expand(self, supported: Collection[Arch], native: Iterable[Arch]) -> "Archs":
        """Replace the keywords, given what the toolkit builds and what this machine has."""
        real, virtual = set(self.real), set(self.virtual)
        plain = {arch for arch in supported if not arch.suffix}
        majors = {arch for arch in plain if arch.number % 10 == 0} | {min(plain)}
        if "native" in self.keywords:
            real.update(native)
        if self.keywords & {"all", "all-major"}:
            real.update(plain if "all" in self.keywords else majors)
            virtual.add(max(majors))
        return Archs(frozenset(real), frozenset(virtual))

    def shrink(self, supported: Collection[Arch]) -> "Archs":
        """Keep what the toolkit builds, with PTX for the newest so that later GPUs still work."""
        real = self.real.intersection(supported)
        return Archs(real, frozenset(sorted(real)[-1:]))


def parse_archs(text: str, dialect: Dialect = "cuwheel") -> Archs:
    """Read a list of architectures. Raises ValueError."""
    text = re.sub(r"\s*\+\s*", "+", text.lower())
    if dialect == "torch":
        text = _TORCH_NAME.sub(lambda m: _TORCH_NAMES.get(m[0], m[0]).lower(), text)
    tokens = [token for token in re.split(r"[\s,;]+", text) if token]
    if not tokens:
        raise ValueError(f"The list is empty. Write one such as '{DEFAULT_ARCHS}'.")
    real, virtual = set(), set()
    for token in tokens:
        if token in _KEYWORDS:
            continue
        match = _TOKEN.fullmatch(token)
        if not match:
            raise ValueError(
                f"{token!r} is not an architecture. Write 80 or 8.0, sm_90a, 90+PTX, 86-real, "
                "86-virtual, native or all-major."
            )
        prefix, major, minor, suffix, form = match.groups()
        arch = Arch(int(major + minor), suffix)
        only_ptx = form == "-virtual" or prefix == "compute_"
        if not only_ptx:
            real.add(arch)
        if only_ptx or form == "+ptx" or (dialect == "nvcc" and not form):
            virtual.add(arch)
    return Archs(frozenset(real), frozenset(virtual), frozenset(tokens).intersection(_KEYWORDS))


def parse_cmake_archs(text: str) -> Archs | None:
    """None for OFF and its kin, with which CMake leaves the choice to the compiler."""
    return None if text.lower() in _CMAKE_FALSE else parse_archs(text, "nvcc")

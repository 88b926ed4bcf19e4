"""One device link: what goes into the image of each architecture."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

from cuwheel._binary.device_symbols import Symbols
from cuwheel._config.archs import Arch, Archs
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._toolchain.device.objects import Compiled, R


@dataclass(frozen=True)
class DeviceLink(Generic[R]):
    recipe: R
    """Whose flags it gets."""
    members: tuple[Compiled[R], ...]
    archives: tuple[str, ...]
    symbols: Mapping[str, Symbols]
    """By source, for those members that were compiled once only."""

    @property
    def archs(self) -> Archs:
        archs = Archs.union([self.recipe.archs, *(member.recipe.archs for member in self.members)])
        # Every GPU that runs sm_90 runs sm_90a, and must get the image that has all the members.
        if Arch(90, "a") in archs.real and any(m.recipe.archs != archs for m in self.members):
            return Archs(archs.real - {Arch(90)}, archs.virtual)
        return archs

    @property
    def machine_archs(self) -> list[Arch]:
        return sorted(self.archs.real) or self.archs.all[:1]

    def label(self, target: Target) -> str:
        alone = len(self.members) == 1 and not self.archives
        return f"device link of {self.members[0].source if alone else target.name}"

    def members_in(self, arch: Arch) -> list[Compiled[R]]:
        def fits(own: Arch) -> bool:
            family = own.number // 10 == arch.number // 10 and own.number <= arch.number
            return own == arch or (family and not own.suffix)

        return [member for member in self.members if any(map(fits, member.recipe.archs.all))]

    def objects(self, arch: Arch | None = None) -> tuple[str, ...]:
        members = self.members_in(arch) if arch else self.members
        return (*filter(None, (member.relocatable for member in members)), *self.archives)

    def arch_with_all(self) -> Arch:
        """Its link writes the list of the objects, each of which registers itself by name."""
        for arch in self.machine_archs:
            if len(self.members_in(arch)) == len(self.members):
                return arch
        listed = ", ".join(f"{member.source} ({member.recipe.archs})" for member in self.members)
        raise UserError(
            f"These sources share device symbols, but have no architecture in common: {listed}. "
            "Move what they share into a header, or give them one override."
        )

    def registered(self) -> dict[str, frozenset[str]]:
        def names(arch: Arch) -> frozenset[str]:
            listed = (self.symbols.get(member.source) for member in self.members_in(arch))
            return frozenset(name for each in listed if each for name in each.registered)

        return {str(arch): names(arch) for arch in self.machine_archs}

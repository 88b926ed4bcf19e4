"""A whole build: settings -> toolchain -> plan -> ninja -> audit."""

import os
import shutil
from collections.abc import Sequence

from cuwheel._build import bindings, work_folder
from cuwheel._build.announce import announce, announce_modes
from cuwheel._build.contexts import gather
from cuwheel._build.linked_dlls import LinkedDlls
from cuwheel._build.stages import Built, run_stages
from cuwheel._cache import open_cache
from cuwheel._config.archs import Archs, parse_archs
from cuwheel._config.environment import flags_from
from cuwheel._config.settings import Settings
from cuwheel._config.sources import resolve
from cuwheel._config.target import Target
from cuwheel._messages import UserError, say, warn
from cuwheel._plan import compile_commands
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._plan.emulation import fit_emulation
from cuwheel._run.runner import Runner
from cuwheel._toolchain.choose import choose
from cuwheel._toolchain.device.nvcc.flags import adopt_ccbin
from cuwheel._toolchain.device.nvcc.libraries import at_run_time
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA
from cuwheel._wheel.audit import audit
from cuwheel._wheel.device_code import check_device_link
from cuwheel._wheel.record import Product


def has_cpu_build(target: Target, reason: str) -> bool:
    """For a build without CUDA. Only an optional extension may lack one."""
    if target.cpu == "none" and not target.optional:
        raise UserError(
            f"{target.name} has no CPU version, and {reason}. Build with a CUDA toolkit "
            "(CUWHEEL_TOOLKIT=pip fetches one), or give it cpu-sources or optional = true. "
            'With cpu = "emulate", its CUDA sources are compiled for the CPU too.'
        )
    if target.cpu == "none":
        warn(f"leaving out {target.name}, which needs CUDA: {reason}")
    return target.cpu != "none"


class Builder:
    """Builds extensions of the project in the current folder, all with one toolchain."""

    def __init__(self, settings: Settings, work: str, targets: Sequence[Target] = ()) -> None:
        """`targets` are all that it will be asked for, which the toolkit must suit."""
        flags = flags_from(os.environ, settings.origins.get("toolkit"))
        settings = adopt_ccbin(settings, flags)
        if settings.launcher and not shutil.which(settings.launcher[0]):
            raise UserError(
                f"{settings.origins['launcher']} names the launcher {settings.launcher[0]!r}, "
                "which was not found. Install it, or unset that."
            )
        self._cache = open_cache(settings.cache_dir, os.environ)
        self.toolchain = choose(settings, os.environ, self._cache, targets)
        includes = bindings.include_dirs()
        work = work_folder.fresh(work)
        self._context = BuildContext(settings, self.toolchain, flags, work, includes)
        self._commands: list[dict[str, object]] = []
        self._linked_dlls = LinkedDlls()
        self.read: set[str] = set()
        """The files that went into all that it has built."""
        announce(self.toolchain)
        if settings.is_cross:
            from cuwheel._build import cross

            self._context = cross.prepare(self._context, self._cache)

    def build(self, declared: Sequence[Target], has_changed: bool = False) -> list[Product]:
        """`has_changed` says that the result of the last build will not do."""
        toolchain = self.toolchain
        wanted = [
            target
            for target in (fit_emulation(resolve(each), toolchain) for each in declared)
            if toolchain.toolkit or has_cpu_build(target, toolchain.reason)
        ]
        if self._context.settings.is_cross:
            from cuwheel._build import cross

            contexts = cross.gather(self._context, wanted, self._cache)
        else:
            contexts = gather(self._context, wanted)
        self._commands += [e for context in contexts for e in compile_commands.entries(context)]
        compile_commands.write(self._context.work, self._commands)
        announce_modes(contexts)
        shared = contexts[0].build if contexts else self._context
        with Runner(shared, self._cache, check_device_link) as runner:
            built = run_stages(contexts, runner, has_changed)
        self.read |= runner.read
        products = {
            context.target.name: _check(context, own)
            for context, own in zip(contexts, built, strict=True)
        }
        if toolchain.host.system == "windows":
            for target in wanted:
                products[target.name] = self._linked_dlls.add_to(target, products[target.name])
        return [products.get(target.name, Product({}, toolchain.reason)) for target in declared]


def _check(context: TargetContext, built: Built) -> Product:
    """Audit what was built, and sum it up."""
    binaries, lto = built["binaries"], built["lto"]
    linked = parse_archs(" ".join(built["archs"])) if built["archs"] else Archs()
    target, toolchain = context.target, context.build.toolchain
    toolkit = toolchain.toolkit if "cuda" in binaries else None
    archs = context.archs if context.recipes or context.archives else Archs()
    libraries, parts = {}, []
    for backend, path in binaries.items():
        details = [f"{os.path.getsize(path) / 1e6:.2f} MB"]
        if toolkit and backend == "cuda":
            needed = audit(path, backend, context, linked)
            libraries = at_run_time(needed, toolkit.nvcc.release[0])
            if linked.all:
                details += [str(linked), "LTO" if lto else "no LTO"]
            details += [f"needs {wheel}" for wheel in dict.fromkeys(libraries.values())]
        elif CAN_BUILD_CUDA:
            audit(path, backend, context, Archs())
        if backend == "cpu" and target.cpu == "emulate":
            details.append("emulated")
        parts.append(f"{backend.upper()} {target.kind} ({', '.join(details)})")
    say(f"built {target.name}: {' and '.join(parts)}")
    host_only = toolchain.toolkit is not None and toolkit is None
    reason = "it has no device code" if host_only else toolchain.reason
    return Product(
        binaries,
        "a CUDA toolkit was found" if toolkit else reason,
        toolkit.nvcc.version if toolkit else None,
        archs,
        lto,
        libraries,
        wanted_cuda=CAN_BUILD_CUDA and context.build.settings.cuda != "off" and not host_only,
        machine=toolchain.host.machine if toolchain.host.system == "linux" else None,
        host_only=host_only,
    )

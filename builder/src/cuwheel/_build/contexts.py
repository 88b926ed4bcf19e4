"""Gathering what the planner needs to know from the disk and the toolkit."""

import os
import sysconfig
from collections.abc import Sequence
from dataclasses import replace

from cuwheel import _emulation
from cuwheel._build import bindings
from cuwheel._config.archs import Archs
from cuwheel._config.environment import refuse_nvcc_flags
from cuwheel._config.includes import Scanner
from cuwheel._config.target import Target
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._plan.relocation import Relocation
from cuwheel._toolchain import cccl
from cuwheel._toolchain.device.nvcc.libraries import ALWAYS_LINKED, find_library, link_wheel_headers
from cuwheel._toolchain.device.nvcc.recipe import recipe_for


def gather(build: BuildContext, resolved: Sequence[Target]) -> list[TargetContext]:
    """One for each extension. They share a `build`, which knows the folders that they all use."""
    scanner = Scanner()
    targets = [bindings.complete(target, scanner, build.work) for target in resolved]
    contexts = [_for_target(build, target, scanner) for target in targets]
    build = replace(build, relocation=_relocation(build, contexts))
    return [replace(context, build=build) for context in contexts]


def _for_target(build: BuildContext, target: Target, scanner: Scanner) -> TargetContext:
    toolchain, toolkit = build.toolchain, build.toolchain.toolkit
    refuse_nvcc_flags(f"extra-compile-args of {target.name}", target.extra_compile_args)
    libraries = {
        name: find_library(name, target, toolkit, toolchain.host)
        for name in target.cuda_libraries
        if toolkit and name not in ALWAYS_LINKED
    }
    archs = toolchain.archs
    if target.kind == "ptx":
        # One text must serve every architecture, and the oldest's does.
        archs = Archs(virtual=frozenset(archs.all[:1]))
    recipe = None
    if toolkit:
        tools = (toolkit.nvcc.path, toolchain.host.path, toolchain.lto)
        recipe = recipe_for(target, archs, *tools, build.flags, build.settings)
    prebuilt = [*target.extra_objects, *(library.path or "" for library in libraries.values())]
    prebuilt += [f"{folder}/lib{n}.a" for n in target.libraries for folder in target.library_dirs]
    return TargetContext(
        build,
        target,
        archs,
        recipe,
        costs={source: scanner.cost(source, target.include_dirs) for source in target.all_sources},
        libraries=libraries,
        archives=tuple(p for p in prebuilt if p.endswith((".o", ".a")) and os.path.isfile(p)),
        cccl=cccl.include_dir(toolkit) if cccl.is_needed(target, scanner) else None,
        wheel_headers=link_wheel_headers(toolkit, build.work) if toolkit else None,
    )


def _relocation(build: BuildContext, contexts: Sequence[TargetContext]) -> Relocation:
    named = {".": os.getcwd(), "python": sysconfig.get_path("include")}
    folders = [*build.include_dirs, *(f for c in contexts for f in c.target.include_dirs)]
    folders += filter(None, (context.cccl for context in contexts))
    if any(context.target.cpu == "emulate" for context in contexts):
        named["cuwheel"] = os.path.dirname(_emulation.FOLDER)
    if toolkit := build.toolchain.toolkit:
        named["cuda"] = toolkit.root
        folders += [folder for context in contexts for folder in context.cuda_include_dirs]
    return Relocation.around(named, folders)

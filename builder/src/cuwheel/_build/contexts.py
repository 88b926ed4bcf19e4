"""Gathering what the planner needs to know from the disk and the toolkit."""

import os
import sysconfig
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from cuwheel import _emulation
from cuwheel._build import bindings, prebuilt
from cuwheel._build.overrides import source_archs
from cuwheel._config.archs import Archs
from cuwheel._config.environment import refuse_nvcc_flags
from cuwheel._config.includes import Scanner
from cuwheel._config.target import Target, language
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._plan.relocation import Relocation
from cuwheel._toolchain import cccl
from cuwheel._toolchain.choose import archs_for
from cuwheel._toolchain.device.nvcc.flags import rdc_of
from cuwheel._toolchain.device.nvcc.libraries import (
    ALWAYS_LINKED,
    Library,
    find_library,
    link_wheel_headers,
)
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.device.objects import Recipe
from cuwheel._toolchain.host.import_library import linkable


def gather(build: BuildContext, resolved: Sequence[Target]) -> list[TargetContext]:
    """One for each extension. They share a `build`, which knows the folders that they all use."""
    scanner = Scanner()
    targets = [bindings.complete(target, scanner, build.work) for target in resolved]
    contexts = [_for_target(build, target, scanner) for target in targets]
    build = replace(build, relocation=_relocation(build, contexts))
    return [replace(context, build=build) for context in contexts]


def _for_target(build: BuildContext, target: Target, scanner: Scanner) -> TargetContext:
    toolkit = build.toolchain.toolkit
    for flags in (
        target.extra_compile_args,
        *(each.extra_compile_args for each in target.override),
    ):
        refuse_nvcc_flags(f"extra-compile-args of {target.name}", flags)
    context = TargetContext(
        build,
        target,
        costs={source: scanner.cost(source, target.include_dirs) for source in target.all_sources},
        memory={s: scanner.memory(s, target.include_dirs) for s in target.all_sources},
        trimmed_memory=scanner.trimmed_memory(target.all_sources, target.include_dirs),
        cccl=cccl.include_dir(toolkit) if cccl.is_needed(target, scanner) else None,
        plain_inits=frozenset(s for s in target.all_sources if _has_plain_init(s, target, scanner)),
    )
    return _with_cuda(context, toolkit) if toolkit else context


def _has_plain_init(source: str, target: Target, scanner: Scanner) -> bool:
    def mentions(word: bytes) -> bool:
        return scanner.mentions(source, target.include_dirs, word)

    return target.kind == "module" and mentions(b"PyInit_") and not mentions(b"PyMODINIT_FUNC")


def _with_cuda(context: TargetContext, toolkit: Toolkit) -> TargetContext:
    build, target = context.build, context.target
    archs = archs_for(target, toolkit.nvcc, build.settings)
    if target.kind == "ptx":
        # One text must serve every architecture, and the oldest's does.
        archs = Archs(virtual=frozenset(archs.all[:1]))
    built = source_archs(target, archs, toolkit.nvcc)
    target = replace(
        target,
        sources=tuple(source for source in target.sources if source in built),
        cuda_sources=tuple(source for source in target.cuda_sources if source in built),
        rdc=rdc_of(build.flags, target.nvcc_args, target.rdc),
    )

    @cache
    def recipe(nvcc_args: tuple[str, ...], archs: Archs) -> Recipe:
        rdc = rdc_of(build.flags, nvcc_args, target.rdc)
        options = replace(target, nvcc_args=nvcc_args, rdc=rdc)
        found: Recipe = context.device.recipe(options, archs, build.flags, build.settings)
        return found

    recipes = {
        source: recipe(target.for_source(source).nvcc_args, own)
        for source, own in built.items()
        if language(source) == "cuda"
    }
    libraries = {
        name: _library(name, target, toolkit, build)
        for name in target.cuda_libraries
        if name not in ALWAYS_LINKED
    }
    paths = [library.path for library in libraries.values() if library.path]
    windows = build.toolchain.host.system == "windows"
    # An archive with a device link of its own needs ours only if our device code may call it.
    archives = tuple(
        path
        for path in prebuilt.relocatable(target, build.flags.link, paths, windows)
        if recipes or not prebuilt.is_device_linked(path)
    )
    return replace(
        context,
        target=target,
        archs=archs,
        recipes=recipes,
        link_recipe=recipe(target.nvcc_args, archs) if archives else None,
        libraries=libraries,
        archives=archives,
        wheel_headers=link_wheel_headers(toolkit, build.work),
    )


def _library(name: str, target: Target, toolkit: Toolkit, build: BuildContext) -> Library:
    host = build.toolchain.host
    found = find_library(name, target, toolkit, host)
    return replace(found, path=found.path and linkable(found.path, host, build.work))


def _relocation(build: BuildContext, contexts: Sequence[TargetContext]) -> Relocation:
    named = {".": os.getcwd(), "python": sysconfig.get_path("include")}
    folders = [*build.include_dirs, *(f for c in contexts for f in c.target.include_dirs)]
    folders += [f for context in contexts for f in context.target.provided.include_dirs]
    folders += filter(None, (context.cccl for context in contexts))
    # Commands for Windows name cuwheel's own scripts and headers.
    for_windows = build.toolchain.host.system == "windows"
    if for_windows or any(context.target.cpu == "emulate" for context in contexts):
        named["cuwheel"] = os.path.dirname(_emulation.FOLDER)
    if toolkit := build.toolchain.toolkit:
        named["cuda"] = toolkit.root
        folders += [folder for context in contexts for folder in context.cuda_include_dirs]
    return Relocation.around(named, folders)

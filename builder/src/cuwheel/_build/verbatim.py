"""Compiling with exactly the flags that another builder has worked out."""

import os
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from cuwheel._build.announce import announce, announce_modes
from cuwheel._build.work_folder import fresh
from cuwheel._cache import open_cache
from cuwheel._config.archs import Archs, parse_archs
from cuwheel._config.environment import Flags, flags_from, option_values
from cuwheel._config.includes import Scanner
from cuwheel._config.settings import Settings, variable
from cuwheel._config.sources import relative
from cuwheel._config.target import Target, language
from cuwheel._config.verbatim import Commands
from cuwheel._messages import UserError, say
from cuwheel._plan import verbatim
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._plan.host_flags import job
from cuwheel._plan.relocation import Relocation
from cuwheel._run.runner import Runner
from cuwheel._toolchain.choose import Toolchain, archs_for, choose
from cuwheel._toolchain.device.nvcc import libraries
from cuwheel._toolchain.device.nvcc.flags import ccbin_in, is_relocatable, names_archs, plain_flags
from cuwheel._toolchain.device.nvcc.recipe import gencode, verbatim_recipe
from cuwheel._toolchain.device.nvcc.steps import whole
from cuwheel._toolchain.host.choose import hosts

_OUR_OWN = ("-Chost-compiler", variable("host-compiler"), "[tool.cuwheel]")


@dataclass(frozen=True)
class Compiled:
    context: TargetContext
    """Its `archs` are the device code that the linked extension must hold."""
    objects: tuple[str, ...]
    """Of each source, and then of the device link, if there is one."""
    headers: frozenset[str]
    """Every file that was read, for all extensions that were compiled together."""


class VerbatimBuilder:
    """For the project in the current folder. `settings` name the toolkit, if one is used."""

    def __init__(self, settings: Settings, work: str, archs_notice: str | None = None) -> None:
        if settings.lto == "on":
            raise UserError(
                f"{settings.origins['lto']} asks for LTO, but this project's own flags decide that."
            )
        self._settings, self._notice = replace(settings, lto="off"), archs_notice
        self.used_default_archs = False
        self._work = fresh(work)
        self._cache = open_cache(settings.cache_dir, os.environ)
        variables = {name: os.environ[name] for name in os.environ if name.startswith("NVCC_")}
        self._flags = flags_from(variables)
        self._scanner = Scanner()
        self._for_cxx = cache(self._choose_for_cxx)
        self._for_nvcc = cache(self._choose_for_nvcc)

    def compile(self, batch: Sequence[Commands]) -> list[Compiled]:
        pairs = [self._contexts(commands) for commands in batch]
        relocation = self._relocation(batch, [context for _, context in pairs])
        pairs = [(_relocated(cxx, relocation), _relocated(own, relocation)) for cxx, own in pairs]
        announce_modes([context for _, context in pairs])
        tasks = []
        for commands, (cxx, context) in zip(batch, pairs, strict=True):
            own = [
                verbatim.compile_task(context if language(s) == "cuda" else cxx, relative(s))
                for s in commands.sources
            ]
            if commands.link_flags:
                flags = self._nvcc_flags(commands.link_flags, context)
                toolkit, objects = context.build.toolchain.toolkit, [t.outputs[-1] for t in own]
                assert toolkit
                own.append(whole.verbatim_link_task(job(context, "cuda"), toolkit, flags, objects))
            tasks.append(own)
        with Runner(pairs[0][1].build, self._cache, lambda task: None) as runner:
            runner.submit(task for own in tasks for task in own)
            runner.wait()
        return [
            Compiled(context, tuple(task.outputs[-1] for task in own), runner.headers)
            for (_, context), own in zip(pairs, tasks, strict=True)
        ]

    def library_dirs(self, context: TargetContext, names: Sequence[str]) -> list[str]:
        """For the end of the linker's search: where it finds NVIDIA's libraries among `names`."""
        toolkit = context.build.toolchain.toolkit
        if not toolkit:
            return []
        # NVIDIA's wheels have only the names with a version, which -l does not look for.
        links = os.path.abspath(f"{self._work}/nvidia-libraries")
        os.makedirs(links, exist_ok=True)
        for name in names:
            if (name == "cudart" or libraries.part(name)) and not os.path.lexists(
                link := f"{links}/lib{name}.so"
            ):
                try:
                    path = libraries.find_library(name, context.target, toolkit, context.host).path
                except UserError:
                    continue  # The project's own folders may have it, or else the linker objects.
                if path and ".so" in os.path.basename(path):
                    os.symlink(path, link)
        return [*toolkit.library_dirs, links]

    def _contexts(self, commands: Commands) -> tuple[TargetContext, TargetContext]:
        """For its C++ sources, and for its CUDA sources."""
        sources = tuple(relative(source) for source in commands.sources)
        for source in sources:
            if not os.path.isfile(source):
                raise UserError(f"{source}, a source of {commands.name}, does not exist.")
        own = tuple(_own_folders(commands))
        target = Target(commands.name, sources, extra_compile_args=commands.cxx_flags, rdc=False)
        cxx = TargetContext(
            BuildContext(self._settings, self._for_cxx(commands.cxx), Flags(), self._work),
            target,
            costs={source: self._scanner.cost(source, own) for source in sources},
            memory={source: self._scanner.memory(source, own) for source in sources},
            trimmed_memory=self._scanner.trimmed_memory(sources, own),
            verbatim=True,
        )
        if commands.nvcc_flags is None:
            return cxx, cxx
        toolchain, headers = self._for_nvcc(ccbin_in(self._flags, commands.nvcc_flags))
        assert toolchain.toolkit
        cxx = replace(cxx, wheel_headers=headers)
        context = replace(cxx, build=replace(cxx.build, toolchain=toolchain))
        if kernels := [source for source in sources if language(source) == "cuda"]:
            flags = self._nvcc_flags(commands.nvcc_flags, context)
            tools = (toolchain.toolkit.nvcc.path, toolchain.host.path)
            recipe = verbatim_recipe(commands.name, flags, *tools, self._settings)
            archs = Archs() if is_relocatable(flags) else recipe.archs
            context = replace(context, archs=archs, recipes=dict.fromkeys(kernels, recipe))
        # PyTorch looks in CUDA_HOME/include alone, where conda has no headers.
        named = set(map(os.path.realpath, _include_folders(commands.cxx_flags)))
        more = [f"-idirafter{f}" for f in toolchain.toolkit.include_dirs if f not in named]
        flags_for_cxx = (*commands.cxx_flags, *more)
        return replace(cxx, target=replace(target, extra_compile_args=flags_for_cxx)), context

    def _nvcc_flags(self, given: Sequence[str], context: TargetContext) -> list[str]:
        settings, toolkit = self._settings, context.build.toolchain.toolkit
        assert toolkit
        if names_archs(given) and not settings.overrules_archs:
            return plain_flags(self._flags, given)
        if self._notice and not self.used_default_archs:
            say(self._notice)
        self.used_default_archs = True
        archs = archs_for(context.target, toolkit.nvcc, settings)
        return plain_flags(self._flags, given, archs=gencode(archs, lto=False))

    def _choose_for_cxx(self, command: tuple[str, ...]) -> Toolchain:
        return Toolchain(next(hosts(self._with_host(command, "CXX"))), "")

    def _choose_for_nvcc(self, ccbin: str | None) -> tuple[Toolchain, str]:
        """With the folder of the headers in NVIDIA's wheels."""
        settings = self._with_host((ccbin,), "CC or -ccbin") if ccbin else self._settings
        if settings.cuda == "off":
            raise UserError(
                f"{settings.origins['cuda']} turned CUDA off, but this project asks for a CUDA "
                "extension. Use the project's own switch for a CPU build."
            )
        # The extension's flags may name the architectures, so these must not rule out a toolkit.
        toolchain = choose(replace(settings, archs=parse_archs("all")), os.environ, self._cache)
        assert toolchain.toolkit
        announce(replace(toolchain, passed_over=()))
        return toolchain, libraries.link_wheel_headers(toolchain.toolkit, self._work)

    def _with_host(self, command: tuple[str, ...], origin: str) -> Settings:
        settings = self._settings
        if settings.origins.get("host-compiler") in _OUR_OWN:
            return settings
        origins = {**settings.origins, "host-compiler": origin}
        return replace(settings, host_compiler=command, origins=origins)

    @staticmethod
    def _relocation(batch: Sequence[Commands], contexts: Sequence[TargetContext]) -> Relocation:
        named = {".": os.getcwd(), "python": sysconfig.get_path("include")}
        for context in contexts:
            if toolkit := context.build.toolchain.toolkit:
                named["cuda"] = toolkit.root
        folders = [folder for commands in batch for folder in _include_folders(commands.cxx_flags)]
        return Relocation.around(named, folders)


def _relocated(context: TargetContext, relocation: Relocation) -> TargetContext:
    return replace(context, build=replace(context.build, relocation=relocation))


def _include_folders(flags: Sequence[str]) -> list[str]:
    return [*option_values(flags, "-I"), *option_values(flags, "-isystem")]


def _own_folders(commands: Commands) -> Iterator[str]:
    """Relative, which is how the scanner tells them from the libraries' folders."""
    for folder in _include_folders([*commands.cxx_flags, *(commands.nvcc_flags or ())]):
        is_toolkit = os.path.exists(f"{folder}/cuda_runtime.h")
        if not is_toolkit and not os.path.abspath(folder).startswith(commands.foreign_folders):
            yield os.path.relpath(folder)

"""PyTorch's BuildExtension, with cuwheel in the place of its ninja file.

PyTorch still works out every flag, and setuptools still links, as the installed releases do.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from setuptools import Distribution, Extension
from setuptools.errors import CompileError

from cuwheel._build.verbatim import Compiled, VerbatimBuilder
from cuwheel._config.pyproject import read_table
from cuwheel._config.settings import Settings, warn_of_unknown_variables
from cuwheel._config.verbatim import Commands
from cuwheel._frameworks.torch.commands import (
    HandBack,
    check_can_serve,
    translate,
    without_default_archs,
)
from cuwheel._frameworks.torch.home import adopt_cuda_home, settings_for
from cuwheel._frameworks.torch.installed import import_torch, installed
from cuwheel._frameworks.torch.toolkit import drop_in_settings
from cuwheel._messages import UserError, say
from cuwheel._setuptools import build_ext
from cuwheel._setuptools.extension import CudaExtension
from cuwheel._setuptools.lock import one_build_at_a_time
from cuwheel._wheel.audit import audit_verbatim

_pytorch = import_torch("torch.utils.cpp_extension")
if TYPE_CHECKING:
    from setuptools.command.build_ext import build_ext as _PyTorchs
else:
    _PyTorchs = _pytorch.BuildExtension

_lock = threading.RLock()


class BuildError(CompileError, RuntimeError):
    """setuptools shows the first kind without a traceback, and projects catch the second."""


@dataclass
class _Job:
    commands: Commands
    objects: list[str]
    """Where PyTorch would put those of the sources."""
    link_args: tuple[Any, ...]
    link_options: dict[str, Any]


class BuildExtension(_PyTorchs):
    """`torch.utils.cpp_extension.BuildExtension`, whose sources cuwheel compiles."""

    use_ninja: bool

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cuwheel_asked_for_ninja = kwargs.get("use_ninja", True)
        self._cuwheel_pending: list[Extension] = []
        self._cuwheel_built: list[Extension] = []
        """Along with an earlier one."""

    def build_extensions(self) -> None:
        with _as_build_error():
            if self._cuwheel_settings.is_cross:
                from cuwheel._setuptools.cross import refuse_pytorch

                refuse_pytorch(self.distribution.get_name(), self._cuwheel_settings)
        extensions = [ext for ext in self.extensions if not isinstance(ext, CudaExtension)]
        sources = [os.fspath(source) for ext in extensions for source in ext.sources]
        try:
            check_can_serve(_pytorch, sources, sys.platform)
            if not self._cuwheel_asked_for_ninja and any(s.endswith(".c") for s in sources):
                raise HandBack("with use_ninja=False, a .c source goes to the C compiler")
        except HandBack as reason:
            say(f"PyTorch builds this itself: {reason}")
            super().build_extensions()
            return
        with _as_build_error():
            adopt_cuda_home(_pytorch, self._cuwheel_settings)
        self._cuwheel_pending, self._cuwheel_built = extensions, []
        with contextlib.ExitStack() as stack:
            stack.enter_context(one_build_at_a_time())
            # Only for ninja does PyTorch put all flags together. The cache decides what is new.
            stack.enter_context(_replaced(self, use_ninja=True, force=True))
            # That checks the default compiler, where we may have found another.
            stack.enter_context(_replaced(_pytorch, _check_cuda_version=lambda *_: None))
            stack.enter_context(_replaced(self.compiler, force=True))
            if not self._cuwheel_asked_for_ninja and hasattr(self.compiler, "compiler_so_cxx"):
                cxx = self.compiler.compiler_so_cxx
                stack.enter_context(_replaced(self.compiler, compiler_so=cxx))
            super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        with _lock:
            if ext in self._cuwheel_built:
                return
            if ext not in self._cuwheel_pending:
                super().build_extension(ext)
                return
            # All at once uses the cores best, unless the project prepares them one by one.
            alone = ext.optional or type(self).build_extension is not BuildExtension.build_extension
            batch = [ext] if alone else [e for e in self._cuwheel_pending if not e.optional]
            with _as_build_error():
                self._cuwheel_build(batch)
            self._cuwheel_built += [other for other in batch if other is not ext]

    @cached_property
    def _cuwheel_settings(self) -> Settings:
        warn_of_unknown_variables(os.environ)
        return drop_in_settings(build_ext.config_settings, os.environ, read_table(Path()))

    @cached_property
    def _cuwheel_builder(self) -> VerbatimBuilder:
        uses_cuda = any(map(_uses_cuda, self._cuwheel_pending))
        settings, notice = settings_for(installed(), self._cuwheel_settings, uses_cuda)
        build: Any = self.get_finalized_command("build")
        return VerbatimBuilder(settings, f"{build.build_base}/cuwheel-torch", notice)

    def _cuwheel_build(self, batch: list[Extension]) -> None:
        jobs: list[_Job | Extension] = []
        for ext in batch:
            try:
                jobs.append(self._cuwheel_job(ext))
            except HandBack as reason:
                say(f"PyTorch builds {ext.name} itself: {reason}")
                jobs.append(ext)
        builder = self._cuwheel_builder
        commands = [job.commands for job in jobs if isinstance(job, _Job)]
        compiled = iter(builder.compile(commands) if commands else ())
        # In the project's order, since one may link to another.
        for job in jobs:
            if isinstance(job, _Job):
                self._cuwheel_link(job, next(compiled))
            else:
                super().build_extension(job)

    def _cuwheel_link(self, job: _Job, compiled: Compiled) -> None:
        (objects, output, *args), options = job.link_args, job.link_options
        others = [path for path in objects if path not in job.objects]
        folders = [*(options.get("library_dirs") or ())]
        folders += self._cuwheel_builder.library_dirs(compiled.context, options["libraries"] or ())
        self.compiler.link_shared_object(
            [*compiled.objects, *others], output, *args, **options | {"library_dirs": folders}
        )
        searched = replace(
            compiled.context.target,
            library_dirs=(*folders, *self.compiler.library_dirs),
            extra_link_args=tuple(options.get("extra_postargs") or ()),
            extra_objects=tuple(others),
        )
        audit_verbatim(output, replace(compiled.context, target=searched))

    def _cuwheel_job(self, ext: Extension) -> _Job:
        """Go through PyTorch's and setuptools' steps, and note the two that would run a program."""
        commands: list[Commands] = []
        objects: list[str] = []
        links: list[tuple[tuple[Any, ...], dict[str, Any]]] = []

        def note_compile(**written: Any) -> None:
            folder = os.path.dirname(_pytorch.torch.__file__)
            own = translate(ext.name, written, _pytorch.get_cxx_compiler(), folder)
            commands.append(
                own if own.nvcc_flags or not _uses_cuda(ext) else replace(own, nvcc_flags=())
            )
            objects.extend(written["objects"])

        def note_link(*args: Any, **options: Any) -> None:
            links.append((args, options))

        with (
            _replaced(_pytorch, _write_ninja_file_and_compile_objects=note_compile),
            _replaced(self.compiler, link_shared_object=note_link),
            _replaced(_pytorch, **without_default_archs(_pytorch)),
        ):
            super().build_extension(ext)
        if len(commands) != 1 or len(links) != 1:
            raise HandBack("it is not one compile and one link")
        ((args, options),) = links
        return _Job(commands[0], objects, args, options)


def adopt_torch(dist: Distribution) -> None:
    """Put our class between the project's and PyTorch's, if it builds with that."""
    theirs = dist.cmdclass.get("build_ext")
    if theirs is _PyTorchs:
        dist.cmdclass["build_ext"] = BuildExtension
    elif theirs and issubclass(theirs, _PyTorchs) and not issubclass(theirs, BuildExtension):
        dist.cmdclass["build_ext"] = type(theirs.__name__, (theirs, BuildExtension), {})


def _uses_cuda(ext: Extension) -> bool:
    return "torch_cuda" in ext.libraries or any(os.fspath(s).endswith(".cu") for s in ext.sources)


@contextlib.contextmanager
def _replaced(owner: object, **values: object) -> Iterator[None]:
    before = {name: getattr(owner, name, None) for name in values}
    vars(owner).update(values)
    try:
        yield
    finally:
        vars(owner).update(before)


@contextlib.contextmanager
def _as_build_error() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise BuildError(f"cuwheel: {error}") from None

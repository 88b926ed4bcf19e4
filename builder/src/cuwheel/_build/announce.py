"""Saying what a build has chosen."""

import sys
from collections.abc import Sequence

from cuwheel._messages import say, warn
from cuwheel._plan.context import TargetContext
from cuwheel._runtime import driver, verdict
from cuwheel._toolchain.choose import Toolchain


def announce(toolchain: Toolchain) -> None:
    for notice in (*toolchain.passed_over, *toolchain.notices):
        say(notice)
    say(toolchain.reason if toolchain.toolkit else f"building for the CPU: {toolchain.reason}")
    say(f"host compiler: {toolchain.host}")
    is_native = toolchain.host.system != "windows" or sys.platform == "win32"
    if toolchain.toolkit and is_native and (found := driver.survey()).version:
        release = verdict.release(found.version)
        supported = tuple(map(int, release.split(".")))
        if supported < toolchain.toolkit.nvcc.release:
            whole = supported[0] < toolchain.toolkit.nvcc.release[0]
            warn(
                f"CUDA {toolchain.toolkit.nvcc.version} is newer than this machine's driver, "
                f"which supports {release}, so {'this build' if whole else 'its PTX'} will not "
                "run here. Upgrade the driver, or point CUWHEEL_TOOLKIT at an older toolkit."
            )


def announce_modes(contexts: Sequence[TargetContext]) -> None:
    recipes = [recipe for context in contexts for recipe in context.recipes.values()]
    if with_cuda := next((context for context in contexts if context.recipes), None):
        for notice in with_cuda.device.notices(recipes, with_cuda.build.settings):
            say(notice)

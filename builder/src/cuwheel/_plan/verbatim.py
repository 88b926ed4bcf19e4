"""Tasks for sources whose flags another builder has worked out. It does the host link too."""

from cuwheel._config.target import language
from cuwheel._plan import host, split_compile, whole
from cuwheel._plan.context import TargetContext
from cuwheel._plan.tasks import Task


def compile_task(context: TargetContext, source: str) -> Task:
    """Its last output is the object."""
    if language(source) != "cuda":
        return host.compile_task(context, source, ["cuda"])
    recipe = context.recipes[source]
    compile_source = whole.compile_source if recipe.whole else split_compile.compile_source
    return compile_source(context, source, recipe).task

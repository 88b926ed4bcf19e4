"""Tasks for sources whose flags another builder has worked out. It does the host link too."""

from cuwheel._config.target import language
from cuwheel._plan import host
from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import job
from cuwheel._tasks import Task


def compile_task(context: TargetContext, source: str) -> Task:
    """Its last output is the object."""
    if language(source) != "cuda":
        return host.compile_task(context, source, ["cuda"])
    return context.device.compile(job(context, "cuda"), source, context.recipes[source]).task

"""The order in which a project's extensions are built, when some link to its own libraries."""

import graphlib
from collections.abc import Sequence

from cuwheel._config.environment import option_values
from cuwheel._messages import UserError
from cuwheel._setuptools.extension import CudaExtension, declared


def in_link_order(extensions: Sequence[CudaExtension]) -> list[list[CudaExtension]]:
    """In waves, each of which links only to the libraries of those before it."""
    targets = list(map(declared, extensions))
    libraries = [target for target in targets if target.kind == "library"]
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for target in targets:
        flags = option_values([*target.extra_link_args, *target.cpu_link_args], "-l")
        linked = {*target.libraries, *target.cuda_libraries, *flags}
        needs = [each.name for each in libraries if each.short_name in linked and each != target]
        sorter.add(target.name, *needs)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        raise UserError(
            f"The libraries {' -> '.join(reversed(error.args[1]))} link to each other in a circle. "
            "Make them one library, or take one out of another's libraries."
        ) from None
    waves = []
    while names := sorter.get_ready():
        sorter.done(*names)
        waves.append([extension for extension in extensions if extension.name in names])
    return waves

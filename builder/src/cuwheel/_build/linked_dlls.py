"""NVIDIA's DLLs that a module needs through the project's own libraries.

On Linux such a library has a run path to NVIDIA's wheels. On Windows the module's loader stands in.
"""

from collections.abc import Iterable
from dataclasses import replace

from cuwheel._config.target import Target
from cuwheel._wheel.record import Product


class LinkedDlls:
    def __init__(self) -> None:
        self._by_library: dict[str, dict[str, str]] = {}
        self._major = 0

    def add_to(self, target: Target, product: Product) -> Product:
        """A library must come before what links to it."""
        for_cuda = {**product.libraries, **self._through(target.cuda_libraries)}
        for_all = self._through(target.libraries)
        if product.toolkit:
            self._major = int(float(product.toolkit))
        if target.kind == "library":
            self._by_library[target.short_name] = for_cuda | for_all
        linked = (for_all, self._major) if for_all else None
        return replace(product, libraries=for_cuda, linked_dlls=linked)

    def _through(self, names: Iterable[str]) -> dict[str, str]:
        needs = (self._by_library.get(name, {}) for name in names)
        return {dll: wheel for each in needs for dll, wheel in each.items()}

"""The process that rebuilds an editable install, in the project's folder."""

import os
import runpy
import sys
import traceback
from typing import Any

from cuwheel._build import editable
from cuwheel._build.in_place import rebuild_directly
from cuwheel._messages import UserError, reported
from cuwheel._process import collect_garbage_rarely
from cuwheel._runtime.rebuild import first_change, read_state
from cuwheel._setuptools.lock import one_build_at_a_time


def main(folder: str) -> None:
    """`folder` is that of the module being imported. The importer reads errors from stdout."""
    collect_garbage_rarely()
    try:
        with reported(), one_build_at_a_time():
            # Another process may have built it while this one waited.
            if (state := read_state(folder)) and first_change(state):
                _rebuild(state)
                if read_state(folder) == state:
                    raise UserError(
                        f"the project no longer declares it. Run `pip install -e .` in "
                        f"{state['root']} again, and remove {folder}."
                    )
    except SystemExit as error:
        print(error.code)
        sys.exit(1)
    except Exception:
        traceback.print_exc(file=sys.stdout)
        sys.exit(1)


def _rebuild(state: dict[str, Any]) -> None:
    install = state["install"]
    for name in filter(editable.VARIABLES.fullmatch, list(os.environ)):
        del os.environ[name]
    os.environ.update(install["variables"])
    # Cython and other child processes require the build's packages too.
    os.environ["PYTHONPATH"] = os.pathsep.join(install["path"])
    if rebuild_directly(state):
        return
    import setuptools

    from cuwheel._setuptools import build_ext, hook

    build_ext.config_settings, build_ext.earlier_install = install["config"], install
    hook.attach()
    sys.argv = ["setup.py", "--quiet", "build_ext", "--inplace"]
    if os.path.exists("setup.py"):
        runpy.run_path(os.path.abspath("setup.py"), run_name="__main__")
    else:
        setuptools.setup()

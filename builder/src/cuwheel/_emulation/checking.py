"""How a `check` build is compiled and linked. Its runtime is in the folder `check`."""

import os
import platform
import re
from collections.abc import Iterable

from cuwheel._emulation import FOLDER

RUNTIME = os.path.join(FOLDER, "check", "runtime.cpp")
MACROS = ("-DCUWHEEL_CHECK", "-U_FORTIFY_SOURCE")
"""For every source of the module. A fortified memcpy has another name, and would go unseen."""

_WRAPPED = (
    *("memcpy", "memmove", "memset", "malloc", "free", "_Znwm", "_Znam", "_ZnwmSt11align_val_t"),
    *("_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm", "_ZdlPvSt11align_val_t", "_ZdlPvmSt11align_val_t"),
)
LINK_FLAGS = ("-Wl," + ",".join(f"--wrap={name}" for name in _WRAPPED), "-gz=none")

_LINES = ("-gdwarf-4", "-g1", "-gz=none", "-fno-omit-frame-pointer", "-fno-lto")
_GCC = (
    "-fsanitize=thread,alignment,object-size",
    *("--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0"),
    "-Wno-tsan",
    # These would move an access to where the source has none, or merge two lines' accesses.
    *("-fno-tree-loop-im", "-fno-tree-sink", "-fno-tree-cselim", "-fno-tree-phiprop"),
    "-finline-functions",
)
_CLANG = (
    *("-fsanitize=thread,alignment", "-fno-sanitize-thread-func-entry-exit"),
    *("-mllvm", "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-read-before-write"),
    "-fno-unroll-loops",
)


def instrumentation(is_clang: bool) -> tuple[str, ...]:
    """For compiling a rewritten source, after all other flags.

    The preprocessor must not get them, or headers would expect ThreadSanitizer's own library.
    """
    # A copy that the compiler expands itself calls no hook.
    copies = ("-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset")
    calls = ("-fno-optimize-sibling-calls", "-fno-semantic-interposition")
    return ("-O1", *_LINES, *copies, *calls, *(_CLANG if is_clang else _GCC))


def runtime_flags(users: Iterable[str]) -> tuple[str, ...]:
    """Of the user's flags, only those count that can change the layout of the emulation's state."""
    layout = r"-m(?!llvm)|-stdlib=|--target=|--sysroot=|-DCUWHEEL_|-D_GLIBCXX"
    kept = [flag for flag in users if re.match(layout, flag)]
    leaves = ("-momit-leaf-frame-pointer",) if platform.machine() == "x86_64" else ()
    return ("-std=c++17", "-O2", "-fvisibility=hidden", *MACROS, *_LINES, *leaves, *kept)

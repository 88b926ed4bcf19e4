"""The steps of nvcc, and their flags, with which running them ourselves is known to be right."""

import re
from collections.abc import Collection
from functools import cache
from itertools import pairwise

from cuwheel._toolchain.device.nvcc.dryrun import DryRun

# What CUDA 11 to 13.5 give each tool. A new flag may name a file, or tie two steps together.
_FRONT_END = r"""
    --c\+\+\d\d --gnu_version --clang --clang_version --m64 --unsigned_chars --unsigned_wchar_t
    --arm_compat --simt-only --allow_managed --device-c --parse_templates --partial-link
    --orig_src_file_name --orig_src_path_name --gen_c_file_name --stub_file_name
    --gen_module_id_file --module_id_file_name --frandom-seed --debug_mode
    --static-host-stub --host-stub-linkage-explicit --device-hidden-visibility
    --extended-lambda --relaxed_constexpr --keep-device-functions --no_exceptions
    --no_host_device_\w+ --pending_instantiations --context_limit
    -w --promote_warnings --(no_)?display_error_number --(no_)?brief_diagnostics --diag_\w+
"""
_FLAGS = {
    "cudafe++": _FRONT_END,
    "cicc": _FRONT_END
    + r"""
        -arch -m64 -o -lto -tused --include_file_name --gen_device_file_name --no-version-ident
        -ftz -prec_div -prec_sqrt -fmad -fast-math --gen_div_approx_ftz -maxreg -O\d --Ofast-compile
        -g -generate-line-info -show-src -inline-info -split-compile -jump-table-density
        -extra-device-vectorization -kernel-params-are-restrict
    """,
    "fatbinary": r"""
        -64 --create --embedded-fatbin --image3 --cmdline --cicc-cmdline --ident --device-c -link
        -g -compress -compress-all --compress-mode -no-asm
    """,
    "nvlink": r"""
        -m64 --arch -cpu-arch --host-ccbin --register-link-binaries -o -L.* -l.* -dlto -nvvmpath
        -g -O\d -v -w --warning-as-error -report-arch -maxrregcount -Xptxas -Xnvvm --Ofast-compile
        -split-compile -split-compile-extended
    """,
}
_PATTERNS = {tool: flags.split() for tool, flags in _FLAGS.items()}
_WILD = re.compile(r"[^\w-]")
# Their flags are the user's business: each reads one file and writes one.
_ANY_FLAG = ("preprocess", "compile", "ptxas")


def unknown_step(run: DryRun) -> str | None:
    return next((c.tool for c in run.calls if c.tool not in (*_FLAGS, *_ANY_FLAG)), None)


def unknown_flag(run: DryRun, passed_on: Collection[str]) -> str | None:
    """`passed_on` are the words that the user addressed to a tool, as with -Xnvlink."""
    for call in run.calls:
        for before, word in pairwise(["", *call.args]) if call.tool in _PATTERNS else ():
            name = word.partition("=")[0]
            # As in nvlink's -Xptxas "-v ".
            is_passed_on = before in ("-Xptxas", "-Xnvvm") or word in passed_on
            if word.startswith("-") and not is_passed_on and not _is_known(call.tool, name):
                return f"{call.tool} {name}"
    return None


@cache
def _is_known(tool: str, name: str) -> bool:
    # Most are plain words, and compiling those would slow every build.
    patterns = _PATTERNS[tool]
    return name in patterns or any(re.fullmatch(p, name) for p in patterns if _WILD.search(p))

"""Stand-ins for NVIDIA's libraries, compiled against their real headers."""

import glob
import sys
from pathlib import Path

from harness import run


def headers(product):
    return next(f for site in sys.path for f in glob.glob(f"{site}/nvidia/{product}/include"))


def standin(name, library, *options):
    flags = ["-std=c++17", "-O1", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", *options]
    source = Path(__file__).with_name(f"standin_{name}.cpp")
    run("g++", *flags, f"-Wl,-soname,{library.name}", source, "-o", library)
    return library

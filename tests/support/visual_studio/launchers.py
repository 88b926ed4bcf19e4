"""Makes each .exe named on the command line a launcher of programs.py, as pip makes scripts."""

import io
import sys
import zipfile
from importlib import resources
from pathlib import Path

home, *programs = sys.argv[1:]
script = io.BytesIO()
with zipfile.ZipFile(script, "w") as archive:
    main = f"import sys; sys.path.append({home!r}); import programs; sys.exit(programs.main())"
    archive.writestr("__main__.py", main)
launcher = resources.files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
first_line = f'#!"{sys.executable}" -I -S\n'.encode()
for program in programs:
    Path(program).write_bytes(launcher + first_line + script.getvalue())

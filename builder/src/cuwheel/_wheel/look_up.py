"""A program that finds which symbols are not global once some modules are imported.

Its argument is a file with the question, which it replaces with the answer: modules may print.
"""

import ctypes
import importlib
import json
import sys
from pathlib import Path

if __name__ == "__main__":
    file = Path(sys.argv[1]).absolute()
    sys.path[:], modules, symbols = json.loads(file.read_text())
    for module in modules:
        importlib.import_module(module)
    process, missing = ctypes.CDLL(None), []
    for symbol in symbols:
        try:
            process[symbol]
        except AttributeError:
            missing.append(symbol)
    file.write_text(json.dumps(missing))

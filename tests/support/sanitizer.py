"""The planted bugs, and what NVIDIA's compute-sanitizer makes of them."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PLANTED = Path(__file__).parents[1] / "builder/emulation/programs/planted.cu"
TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")


def planted():
    """By a bug's name, the kind of finding and the places that its report must name."""
    bugs = {}
    for path in sorted(PLANTED.parent.glob("planted_*.cuh")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if found := re.search(r";  +// (\w+): (.+)", line):
                bugs.setdefault(found[1], (found[2], set()))[1].add(f"{path.name}:{number}")
    return bugs


def first_finding(log):
    """Its kind, without the numbers and places. Or else None."""
    found = re.search(r"^=+ (?:Error: |Warning: )?(?!COMPUTE-|\w+ SUMMARY)(\w.*)", log, re.M)
    return found and re.split(r" of size | between | at ", found[1])[0]


def finding(program, name, tool):
    command = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", *program, name]
    log = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False).stdout
    assert "SUMMARY" in log, log
    return first_finding(log)


def findings(program, names, jobs=8):
    """By name and tool, of those that found something."""
    pairs = [(name, tool) for name in names for tool in TOOLS]
    results = {name: {} for name in names}
    with ThreadPoolExecutor(jobs) as pool:
        texts = pool.map(lambda pair: finding(program, *pair), pairs)
        for (name, tool), text in zip(pairs, texts, strict=True):
            if text:
                results[name][tool] = text
    return results

"""Running code in a new Python."""

import os
import subprocess
import sys
import textwrap

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import cukernels as ck

# A shell that starts tests in the background has them ignore SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
vectors = np.random.default_rng(0).standard_normal((20_000, 64), dtype=np.float32)

def finds_itself(index):
    assert index.search(vectors[7], 1)[1] == 7

def in_child(work):
    if os.fork() == 0:
        signal.alarm(30)
        work()
        sys.exit()
    assert os.wait()[1] == 0
"""


def python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def script(body, **variables):
    return python("-c", PRELUDE + textwrap.dedent(body), **variables)

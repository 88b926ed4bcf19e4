"""How many compilers run, in what order, and how a build ends when something stops it."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cuwheel._run import ninja
from cuwheel._run.jobs import available_jobs
from cuwheel._tasks import Step, Task
from harness import BUILD, environment

GIB = 1 << 30
RUN = "from tiny._core import *; print(scale(21))"


@pytest.mark.parametrize(
    ("cgroup", "files", "jobs"),
    [
        ("0::/", {}, 64),
        ("0::/", {"memory.max": "max", "cpu.max": "max 100000"}, 64),
        ("0::/", {"memory.max": 4 * GIB}, 4),
        ("0::/", {"memory.max": 4 * GIB, "memory.stat": f"anon {GIB}\nfile {3 * GIB}"}, 3),
        ("0::/", {"memory.max": GIB // 2}, 1),
        ("0::/pod/job", {"pod/cpu.max": "250000 100000", "pod/job/cpu.max": "max 100000"}, 3),
        ("4:memory:/docker/x", {"memory/memory.limit_in_bytes": 2 * GIB}, 2),
        (
            "3:cpu,cpuacct:/",
            {"cpu,cpuacct/cpu.cfs_quota_us": 500000, "cpu,cpuacct/cpu.cfs_period_us": 100000},
            5,
        ),
    ],
)
def test_jobs_fit_the_container(tmp_path, monkeypatch, cgroup, files, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    files |= {"proc/self/cgroup": cgroup, "proc/meminfo": f"MemAvailable: {256 << 20} kB"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert available_jobs(tmp_path) == jobs


def test_the_longest_path_starts_first(tmp_path, monkeypatch):
    def task(name, *costs):
        steps = [
            Step(
                f"s{i}", (("sh", "-c", f"echo {name}{i} >>order"),), (f"s{i - 1}",) * bool(i), cost
            )
            for i, cost in enumerate(costs)
        ]
        os.mkdir(name)
        return Task(name, name, tuple(steps), ())

    monkeypatch.chdir(tmp_path)
    tasks = [task("deep", 1, 1, 1, 1), task("short", 2.5), task("long", 9)]
    with contextlib.closing(ninja.Ninjas(".", jobs=1)) as ninjas:
        ninjas.start(tasks)
        assert not any(ninjas.next().status for task in tasks for _ in task.steps)
    assert Path("order").read_text().split() == [
        "long0",
        "deep0",
        "deep1",
        "short0",
        "deep2",
        "deep3",
    ]


def test_tasks_that_start_later_share_the_same_jobs(tmp_path, monkeypatch):
    def task(name):
        os.mkdir(name)
        alone = ("sh", "-c", "mkdir running && sleep 0.05 && rmdir running")
        return Task(name, name, (Step("a", (alone,)), Step("b", (alone,))), ())

    monkeypatch.chdir(tmp_path)
    with contextlib.closing(ninja.Ninjas(".", jobs=1)) as ninjas:
        for name in ("first", "second", "third"):
            ninjas.start([task(name)])
        assert [ninjas.next().status for _ in range(6)] == [0] * 6


def test_a_killed_compiler_is_reported_as_such(tiny):
    tiny.env["CUWHEEL_CUDA"] = "off"
    tiny.write("oom.sh", "exec sh -c 'kill -9 $$'")
    message = tiny.fail({"launcher": "sh oom.sh", "jobs": "4"})
    assert "was killed" in message and "CUWHEEL_JOBS below 4" in message


def test_a_full_disk_is_reported_and_the_next_build_is_right(tiny):
    tiny.env["CUWHEEL_CUDA"] = "off"
    tiny.write("full.sh", "exec g++ -x c++ -E /dev/null -o /dev/full")
    assert "The disk is full" in tiny.fail({"launcher": "sh full.sh"})
    assert tiny.build().python(RUN, CUWHEEL_BACKEND="cpu") == "42"


def running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_build_leaves_no_process_and_the_next_is_right(tiny, stop):
    tiny.env["CUWHEEL_CUDA"] = "off"
    tiny.write("slow.sh", "echo $$ >>pids; exec sleep 120")
    build = subprocess.Popen(
        [sys.executable, "-c", BUILD.format(folder="dist", config={"launcher": "sh slow.sh"})],
        cwd=tiny.root,
        env=environment(**tiny.env),
        stderr=subprocess.PIPE,
        text=True,
        # A shell that starts tests in the background has them ignore SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    pids = tiny.root / "pids"
    wait_until(pids.exists)
    build.send_signal(stop)
    said = build.communicate(timeout=60)[1]
    assert build.returncode and "Traceback" not in said
    assert ("cuwheel: interrupted" in said) == (stop == signal.SIGINT)
    wait_until(lambda: not any(map(running, pids.read_text().split())))
    assert tiny.build().python(RUN, CUWHEEL_BACKEND="cpu") == "42"


def test_two_builds_in_one_tree_each_get_their_own_result(tiny):
    def build(env):
        wheel = tiny.build(**env)
        return wheel.python(RUN, CUWHEEL_BACKEND="cpu"), len(list(wheel.site.rglob("*.so")))

    both = [{}, {"CUWHEEL_CUDA": "off", "CPPFLAGS": "-DFACTOR=4"}]
    assert list(ThreadPoolExecutor().map(build, both)) == [("42", 2), ("84", 1)]


def test_a_terminal_gets_one_progress_line_which_is_then_erased(tiny):
    tiny.write("src/cpu.cpp", '#include "tiny.h"\n#error the last words')
    terminal = (
        "import os, pty, termios, fcntl, struct, sys\n"
        "ours, theirs = pty.openpty()\n"
        "fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack('4H', 24, 24, 0, 0))\n"
        "log = os.dup(2); os.dup2(theirs, 2)\n"
        "from cuwheel import backend\n"
        "try: backend.build_wheel('dist', {'cuda': 'off'})\n"
        "except SystemExit as error: print(error, file=sys.stderr, flush=True)\n"
        "os.write(2, b'\\0'); said = b''\n"
        "while not said.endswith(b'\\0'): said += os.read(ours, 1 << 16)\n"
        "os.write(log, said[:-1].replace(b'\\r', b'<CR>')); os._exit(0)\n"
    )
    said = tiny.call_backend(prelude=terminal, TERM="xterm")[1].stdout
    _, *live, after = said.split("<CR>\x1b[K")
    assert live and all(line.startswith("cuwheel: [") and len(line) == 23 for line in live)
    assert after.startswith("cuwheel: error: building src/cpu.cpp") and "last words" in after

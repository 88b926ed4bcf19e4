"""What the runner and the cache must do on any system: `scenarios.py NAME` in an empty folder."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from cuwheel._cache import Cache, signature
from cuwheel._config.sources import relative
from cuwheel._plan.relocation import Relocation
from cuwheel._run import ninja
from cuwheel._run.changes import Changes
from cuwheel._run.jobs import available_jobs, available_memory
from cuwheel._run.presence import Presence
from cuwheel._setuptools.lock import one_build_at_a_time
from cuwheel._tasks import Shortcut, Step, Task

AWKWARD = ['a "b" \\', "%PATH% $HOME `x`", "^&|<>(x),;", "é中", "", "C:\\a b\\"]


def python(code, *arguments):
    return (sys.executable, "-I", "-S", "-c", f"import os, sys, time; {code}", *arguments)


def write(path, text=""):
    return python("open(sys.argv[1], 'w').write(sys.argv[2])", path, text)


def task(name, *steps, **options):
    os.mkdir(name)
    return Task(name, name, steps, (), **options)


def run(*tasks, jobs=2):
    """Each task gets a ninja of its own."""
    with contextlib.closing(ninja.Ninjas(".", jobs)) as ninjas:
        for each in tasks:
            ninjas.start([each])
        outcomes = [ninjas.next() for each in tasks for _ in each.steps]
    return {outcome.step.name: outcome.status for outcome in outcomes}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def users_text_stays_text():
    step = Step("a", (python("print(ascii([os.environ['V'], *sys.argv[1:]]))", *AWKWARD),))
    own = task("t", step, environment={"V": AWKWARD[1]})
    assert run(own) == {"a": 0}
    assert ninja.log(own, step) == ascii([AWKWARD[1], *AWKWARD]) + "\n"


def a_step_ends_at_its_first_failure():
    fails = Step("fails", (python("sys.exit(3)"), write("after")))
    missing = Step("missing", (("no-such-program",),))
    assert run(task("t", fails, missing)) == {"fails": 3, "missing": 127}
    assert not os.path.exists("after")


def needless_steps_do_not_run():
    def copy(name, text):
        shortcut = Shortcut(f"t/{text}", "t/x", {f"t/{name}.o": "t/x.o"})
        return Step(name, (write(f"t/{name}.o", "own"),), ("first",), shortcut=shortcut)

    texts = {"x": "1", "same": "1", "other": "2", "x.o": "first"}
    steps = [
        Step("first", tuple(write(f"t/{name}", text) for name, text in texts.items())),
        copy("a", "same"),
        copy("b", "other"),
        Step("tries", (python("sys.exit(1)"),), on_failure="t/failed"),
        Step("again", (write("again"),), ("tries",), on_failure="t/failed"),
        Step("rescue", (write("rescue"),), ("tries",), only_if="t/failed"),
        Step("never", (write("never"),), only_if="t/absent"),
        Step("traced", (python("print('opened')"),), trace="t/trace"),
    ]
    assert not any(run(task("t", *steps)).values())
    read = [Path("t", name).read_text() for name in ("a.o", "b.o", "trace")]
    assert read == ["first", "own", "opened\n"]
    assert list(filter(os.path.exists, ["again", "rescue", "never"])) == ["rescue"]


def ninjas_share_the_jobs():
    alone = python("os.mkdir('running'); time.sleep(0.2); os.rmdir('running')")
    assert run(*(task(n, Step(n, (alone,))) for n in "abc"), jobs=1) == dict.fromkeys("abc", 0)
    assert 1 <= available_jobs() <= os.cpu_count() and 1 << 20 < available_memory() < 1 << 50


def _beat():
    beat = "[(open('beat', 'a').write('x'), time.sleep(0.05)) for _ in range(2000)]"
    run(task("t", Step("a", (python(beat),))))


def a_killed_build_leaves_no_process():
    build = subprocess.Popen([sys.executable, __file__, "_beat"])
    wait_until(Path("beat").exists)
    build.kill()

    def has_stopped():
        size = os.path.getsize("beat")
        time.sleep(0.7)
        return os.path.getsize("beat") == size

    wait_until(has_stopped)
    assert os.path.getsize("beat") < 1000


def _hold():
    with one_build_at_a_time():
        os.mkdir("running")
        time.sleep(0.3)
        os.rmdir("running")


def builds_take_turns_and_may_nest():
    def three():
        builds = [subprocess.Popen([sys.executable, __file__, "_hold"]) for _ in range(3)]
        return [build.wait(120) for build in builds]

    assert three() == [0, 0, 0]
    with one_build_at_a_time():
        assert three() == [0, 0, 0]


def an_edit_cannot_hide_behind_its_old_time():
    header = Path("a.h")
    header.write_text("1")
    time.sleep(0.05)
    before, status, changes = signature("a.h"), header.stat(), Changes(Path("start"))
    assert not changes.touched("a.h") and not changes.redirected(".")
    time.sleep(0.05)
    header.write_text("2")
    os.utime(header, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert signature("a.h") != before and changes.touched("a.h")


def an_entry_that_is_being_read_does_not_turn_the_cache_off():
    cache = Cache("cache")
    cache.put("a" * 64, "x", {"m": b"1"})
    for _ in cache.entries("a" * 64):
        cache.put("a" * 64, "x", {"m": b"1"})
    cache.remember("question", "answer")
    assert cache.recall("question") == "answer"


def windows_can_remove_what_it_copied():
    Path("toolkit").mkdir()
    Path("toolkit/libdevice.bc").touch(0o444)
    ninja.system.link(Path("copy"), "toolkit")
    shutil.rmtree("copy")


def windows_spells_a_path_in_many_ways():
    Path("Sub").mkdir()
    Path("Sub/Some.H").touch()
    assert Presence().among(["."], ["sub\\some.h"])
    assert relative(os.path.abspath("Sub\\Some.H")) == "Sub/Some.H"
    assert relative("Q:\\else where\\a.cu") == "Q:/else where/a.cu"
    moved = Relocation.around({".": "D:\\Ann\\app"}, ["C:\\T\\Lib\\site-packages\\numpy\\include"])
    text = "/Ic:\\t\\lib/site-packages\\numpy\\x d:/ann/app/a.h D:\\Ann\\apple"
    assert moved.hide(text) == "/I<numpy>\\x <.>/a.h D:\\Ann\\apple"


if __name__ == "__main__":
    globals()[sys.argv[1]]()

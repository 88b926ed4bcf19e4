"""The CUDA backend on an emulated GPU, also in machines that are hard to come by."""

import re
import sys
import textwrap

import pytest

from harness import full, run
from standins import headers, standin

pytestmark = pytest.mark.emulated

PRELUDE = """
import contextlib, gc, os, sys, warnings, weakref
import numpy as np
import cukernels as ck

sys.stdout.reconfigure(line_buffering=True)
warnings.showwarning = lambda message, *_: print("warning:", message)

@contextlib.contextmanager
def pretend(state):
    os.environ["PRETEND_" + state] = "1"
    yield
    del os.environ["PRETEND_" + state]

@contextlib.contextmanager
def shown(error):
    try:
        yield
    except error as caught:
        print(caught)

def named(name):
    stream = ck.Stream()
    print("name", stream.ptr, name)
    return stream

class Interface:
    def __init__(self, owner, **changes):
        self.owner, self.__cuda_array_interface__ = owner, owner.__cuda_array_interface__ | changes
"""


@pytest.fixture
def lines():
    """What a script prints, with its streams' names in place of their handles."""

    def of(body, **variables):
        text = run(sys.executable, "-c", PRELUDE + textwrap.dedent(body), **variables).stdout
        for line, handle, name in re.findall(r"(name (\d+) (\w+)\n)", text):
            text = text.replace(line, "").replace(handle, name)
        return text.splitlines()

    return of


def test_streams_wait_for_each_other_only_where_an_array_needs_it(lines):
    body = """
        one, two, a = named("one"), named("two"), ck.ones(4)
        with pretend("TRACE"):
            with one:
                kept = [a + 1, a + 2]
            with two:
                kept.append(a + 3)
            print("write")
            ck.copyto(a, kept[0])
            with two:
                kept.append(a + 4)
            print("free")
            del a
    """
    assert lines(body) == [
        "cuda:0 one follows cuda:0 0",
        "cuda:0 two follows cuda:0 0",
        "write",
        "cuda:0 0 follows cuda:0 one",
        "cuda:0 0 follows cuda:0 one",
        "cuda:0 0 follows cuda:0 two",
        "cuda:0 two follows cuda:0 0",
        "free",
        "cuda:0 0 follows cuda:0 two",
    ]


def test_other_libraries_streams_are_ordered_with_no_wait_on_the_host(lines):
    body = """
        ours, theirs = named("ours"), named("theirs")
        with ours:
            a = ck.ones(4)
            offered = Interface(a, stream=theirs.ptr)
            with pretend("TRACE"):
                kept = ck.asarray(offered), a.__dlpack__(stream=theirs.ptr)
                a.__dlpack__(stream=-1), a.__dlpack__(stream=ours.ptr), a.__dlpack__()
    """
    assert lines(body) == [
        "cuda:0 ours follows cuda:0 theirs",
        "cuda:0 theirs follows cuda:0 ours",
        "cuda:0 0 follows cuda:0 ours",
    ]


def test_search_waits_for_its_own_stream_alone(lines):
    body = """
        with named("ours"), pretend("TRACE"):
            for rows in (ck.ones((3, 4)), ck.ones((30, 4))):
                ck.cosine_similarity(rows, rows)
                ck.FlatIndex(rows).search(rows, 2)
    """
    assert set(lines(body)) == {"cuda:0 ours awaited", "cuda:0 ours frees"}


def test_borrowed_memory_goes_back_only_after_the_work_on_it(lines):
    body = """
        offered = Interface(ck.ones(4))
        alive = weakref.ref(offered)
        with pretend("BUSY"):
            result = ck.asarray(offered) + 1
            del offered
            ck.ones(1)
            print(alive() is not None, ck.get_current_stream().done)
        ck.ones(1)
        print(alive() is not None)
    """
    assert lines(body) == ["True False", "False"]


def test_a_gpu_without_pools_or_unified_memory_works(lines):
    body = """
        a = ck.asarray([1.0, 2.0], memory="unified")
        with pretend("BUSY"):
            b = (a + a) * a
        del a
        pool = ck.Device().pool
        pool.free_all_blocks()
        print(b.memory, b.numpy(), pool.used_bytes(), pool.free_bytes())
    """
    assert lines(body, PRETEND_LACKS="pools managed") == ["device [2. 8.] 16 0"]


def test_unified_memory_is_never_asked_for_beyond_what_is_free(lines):
    body = """
        size = ck.memory_info().free // 8 * 2 // 5
        first = ck.empty(size, memory="unified")
        with shown(ck.OutOfMemoryError):
            ck.empty(size, memory="unified", device="cuda")
        del first
        print(ck.empty(size, memory="unified").memory)
    """
    refusal, after = lines(body)
    assert "failed to allocate" in refusal and after == "unified"


def test_old_and_small_gpus_are_passed_over(lines):
    body = """
        print(ck.zeros(1).device, ck.devices())
        with shown(ck.NoDeviceError):
            ck.zeros(1, device="cuda:0")
    """
    old, small, chosen, refusal = lines(
        body, PRETEND_GPUS="52:8192 70:2048 60:8192", CUKERNELS_MIN_GPU_MEMORY="4GiB"
    )
    assert re.fullmatch(r"warning: .* cuda:0 .*compute capability is 5\.2.*", old)
    assert re.fullmatch(r"warning: .* cuda:1 .*2048 MiB.*4096 MiB\.", small)
    assert chosen == "cuda:2 [Device('cuda:2'), Device('cpu')]"
    assert "requires 6.0" in refusal


@pytest.mark.parametrize("peers", [True, False])
def test_two_gpus_copy_to_each_other(lines, peers):
    body = """
        a, second = ck.asarray([[1.0, 2.0], [3.0, 4.0]]), ck.Device("cuda:1")
        print(ck.peer_access_matrix()[:2, :2].tolist())
        with pretend("TRACE"), shown(ck.NoDeviceError):
            b = a.to(second)
            second.enable_peer_access("cuda:0")
        with second:
            print(b.device, (a.T.to("cuda") + b).numpy().tolist(), second.pool.used_bytes())
    """
    matrix, *calls, result = lines(
        body, PRETEND_GPUS="80:99 80:99", PRETEND_LACKS="" if peers else "peers"
    )
    assert matrix == str([[False, peers], [peers, False]])
    assert calls[:2] == ["cuda:1 0 follows cuda:0 0", "cuda:1 copies 0 to 1"]
    opened = ["cuda:1 reaches 0", "cuda:0 opens its pool to 1"]
    assert calls[2:] == opened if peers else "no peer access" in calls[2]
    assert result == "cuda:1 [[2.0, 5.0], [5.0, 8.0]] 32"


def test_work_on_the_second_gpu_creates_no_context_on_the_first(lines, tmp_path):
    driver = standin("driver", tmp_path / "libcuda.so.1", "-isystem", headers("cuda_runtime"))
    body = """
        with ck.Device("cuda:1"):
            print((ck.ones(2) + 1).numpy(), ck.FlatIndex([[1]]).search([1], 1)[1])
    """
    seen = lines(body, PRETEND_GPUS="80:99 80:99", PRETEND_UNUSED="0", LD_PRELOAD=driver)
    assert set(seen) == {"unbound", "[2. 2.] [0]"}


def test_after_a_fault_every_call_says_to_restart(lines):
    body = """
        a = ck.ones(3)
        with pretend("FAULT"), shown(ck.KernelError):
            a.numpy()
        for call in (lambda: a + a, ck.Stream, lambda: ck.FlatIndex([[1]])):
            with shown(ck.KernelError):
                call()
        print(ck.ones(3, device="cpu").sum().item())
    """
    *errors, on_cpu = lines(body)
    assert ["restart the process" in error for error in errors] == [True] * 4 and on_cpu == "3.0"


def test_cublas_is_used_unless_it_is_turned_off(lines):
    body = """
        a, b = ck.ones((2, 3)), ck.ones((3, 4))
        with pretend("TRACE"):
            product = a @ b
        print(product.sum().item())
    """
    assert lines(body) == ["gemm 4 2 3", "24.0"]
    assert lines(body, CUKERNELS_CUBLAS="OFF") == ["24.0"]


def test_exit_waits_for_a_daemon_thread_before_cublas_is_torn_down(lines):
    body = """
        import threading
        a, (waits, signals) = ck.ones((2, 2)), os.pipe()
        os.environ["PRETEND_SLOW"] = str(signals)
        threading.Thread(target=lambda: a @ a, daemon=True).start()
        os.read(waits, 1)
    """
    assert lines(body) == ["started", "torn down"]


@pytest.fixture
def profiler(tmp_path):
    return standin("profiler", tmp_path / "profiler.so", "-isystem", headers("nvtx"))


@pytest.mark.parametrize("metric", ["cosine", *full("dot", "l2")])
def test_the_filter_settles_ordinary_queries_and_passes_on_ties(lines, profiler, metric):
    """Answers alone cannot show this: a filter that settled nothing would give right ones."""
    body = f"""
        rows = np.random.default_rng(0).standard_normal((40_000, 40)) * 7
        for dtype, path in [("float16", "auto"), ("float32", "wmma"), ("float32", "auto")]:
            ck._core.use_search_path(path)
            index = ck.FlatIndex(rows, metric="{metric}", dtype=dtype)
            index.search(rows[:9] + 1, 10, mask=np.arange(40_000) % 7 > 0)
        index.search(rows[:9], 10, mask=np.arange(40_000) % 9000 == 0)
        ck.FlatIndex(np.sort(rows[:, :2], axis=0), metric="dot").search(abs(rows[:9, :2]), 100)
        ck.FlatIndex(np.ones((40_000, 8)), dtype="float16").search(rows[:9, :8], 1)
    """
    seen = [line for line in lines(body, NVTX_INJECTION64_PATH=profiler) if "filter" in line]
    assert seen == ["push cukernels.filter"] * 6 + ["push cukernels.filter.again"]


def test_paths_that_would_take_quadratic_time_move_to_the_cpu(lines, profiler):
    """The chain runs against the order of emulated threads, so a step gains one link of it."""
    body = """
        ids = np.arange(1, 3000)
        weights = np.r_[2.0 * ids[::-1], ids % 9 > 0, 9e9 + ids]  # The last make the steps wide.
        edges = np.r_[0 * ids, ids, ids], np.r_[ids, ids - 1, 0 * ids], weights
        graphs = [ck.Graph.from_edges(*edges, device=device) for device in ("cuda", "cpu")]
        print(np.array_equal(*(ck.shortest_paths(graph, 0) for graph in graphs)))
    """
    seen = lines(body, NVTX_INJECTION64_PATH=profiler)
    assert seen.count("push cukernels.shortest_paths.cpu") == 1 and seen[-1] == "True"


def test_freed_blocks_are_used_again_on_the_default_stream_alone(lines):
    body = """
        other, address = named("other"), ck.empty(5).__cuda_array_interface__["data"]
        with other:
            kept = ck.empty(5)
        print([a.__cuda_array_interface__["data"] == address for a in (kept, ck.empty(5))])
        with pretend("TRACE"):
            ck.Device().pool.limit = 0
    """
    assert lines(body) == ["[False, True]", "cuda:0 0 frees"]


def test_a_profiler_sees_our_ranges_and_the_users(lines, profiler):
    body = """
        with ck.nvtx_range("mine"):
            ck.ones(2).sum()
    """
    seen = lines(body, NVTX_INJECTION64_PATH=profiler)
    assert seen == ["push mine", "push cukernels.sum", "pop", "pop"]


def test_a_profiler_sees_each_call_on_an_index(lines, profiler, tmp_path):
    body = f"""
        index = ck.PQIndex(np.eye(256, 2), subspaces=1, device="cpu")
        index.encode([1, 0]), index.reconstruct(0), index.to("cuda"), index.remove(1)
        index.save({str(tmp_path / "index")!r})
        ck.load_index({str(tmp_path / "index")!r})
    """
    calls = ["train", "add", "encode", "reconstruct", "to", "remove", "save", "load_index"]
    seen = lines(body, NVTX_INJECTION64_PATH=profiler)
    assert {f"push cukernels.{call}" for call in calls} <= set(seen)


@pytest.mark.parametrize("old", [False, True])
def test_modules_load_and_launch_through_the_driver(lines, tmp_path, old):
    options = ["-isystem", headers("cuda_runtime"), "-DOLD_DRIVER" if old else "-UOLD_DRIVER"]
    driver = standin("driver", tmp_path / "libcuda.so.1", *options)
    source, library = tmp_path / "k.cu", tmp_path / "k.so"
    source.write_text("__global__ void put(int* out, int v) { out[blockIdx.y + threadIdx.z] = v; }")
    run(sys.executable, "-m", "cuwheel", "emulate", source, "-o", library)
    body = f"""
        module, out = ck.load_module(b".version 0\\n{library}"), ck.zeros(5, dtype="i4")
        with shown(ck.KernelError):
            ck.load_module(b".version 0\\nnonsense")
        with shown(KeyError):
            module["other"]
        with shown(ValueError):
            module["put"].launch(1, 513, out, np.int32(1))
        with shown(TypeError):
            module["put"].launch(1, 1, out, 1 if {old} else np.int64(1))
        with pretend("BUSY"):
            module["put"].launch((1, 2), (1, 1, 3), out, np.int32(7) if {old} else 7)
            del module
            gc.collect()  # On Python 3.12, shown() leaves its error in a cycle.
            print("dropped")
        print(out.numpy())
    """
    _, log, missing, block, size, *rest = lines(body, LD_PRELOAD=driver)
    assert log == "the log" and "512 threads" in block
    assert ('extern "C"' if old else "It has put.") in missing
    assert ("np.int32(n)" if old else "has 8 bytes") in size
    assert rest == ["dropped", "unloaded", "[7 7 7 7 0]"]

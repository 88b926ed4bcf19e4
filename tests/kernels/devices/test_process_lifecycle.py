"""Start-up, threads, fork, running out of memory and exit."""

import sys
import threading
import time

import pytest

import cukernels as ck
from cukernels import _core
from processes import python, script
from search_reference import normal


def test_the_report_says_which_backend_and_why():
    lines = python("-m", "cukernels", OMP_NUM_THREADS="1").splitlines()
    report = dict(map(str.strip, line.split(":", 1)) for line in lines)
    assert report["backend"] == ck.backend()
    assert report["reason"] == _core.__cuwheel__["reason"]
    assert report["CPU instruction set"] == _core.instruction_sets()[0]
    assert report["CPU threads"] == "1"


def test_the_report_survives_a_reason_that_the_code_page_lacks():
    body = """
        import runpy
        ck._core.__cuwheel__["reason"] = "no \\u6587.dll"
        runpy.run_module("cukernels", run_name="__main__")
    """
    assert r"no \u6587.dll" in script(body, PYTHONIOENCODING="cp1252")


def test_the_default_device_follows_the_backend():
    assert ck.FlatIndex([[1]]).device.partition(":")[0] == ck.backend()


def test_asking_the_cpu_backend_for_a_gpu_gives_the_reason():
    body = """
        try:
            ck.FlatIndex(vectors, device="cuda")
        except ck.NoDeviceError as error:
            assert ck._core.__cuwheel__["reason"].rstrip(".") in str(error)
            print(ck.backend())
    """
    assert script(body, CUWHEEL_BACKEND="cpu") == "cpu\n"


@pytest.mark.hardware
def test_a_search_lets_other_threads_run(backend):
    index = ck.FlatIndex(normal(0, 20_000, 64), device=backend)
    search = threading.Thread(target=index.search, args=(normal(1, 2000, 64), 10))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # This thread now runs again only if the search gives up the GIL.
    try:
        search.start()
        turns = 0
        while search.is_alive():
            turns += 1
            time.sleep(0)
    finally:
        sys.setswitchinterval(interval)
    assert turns > 3


def test_ctrl_c_stops_a_long_search_on_the_cpu():
    body = """
        index = ck.FlatIndex(np.tile(vectors, (25, 1)), device="cpu")
        queries = np.tile(vectors, (3, 1))
        def stop(*_):
            index.add(vectors)  # The search holds no lock while a handler runs.
            raise KeyboardInterrupt
        signal.signal(signal.SIGINT, stop)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        began = time.process_time()
        try:
            index.search(queries, 1)
        except KeyboardInterrupt:
            print(time.process_time() - began)
    """
    assert float(script(body, OMP_NUM_THREADS="1")) < 10


def test_exit_is_clean_while_daemon_threads_search(backend):
    script(f"""
        index = ck.FlatIndex(vectors, device="{backend}")
        def search_for_ever():
            while True:
                finds_itself(index)
        for _ in range(4):
            threading.Thread(target=search_for_ever, daemon=True).start()
        time.sleep(0.1)
    """)


def test_exit_is_clean_while_daemon_threads_compute_and_arrays_are_shared(backend):
    script(f"""
        a = ck.asarray(vectors[:300], device="{backend}")
        kept = [a.__dlpack__(), a.numpy(), ck.Stream(device=a.device), ck.Event()]
        def compute_for_ever():
            with ck.Stream(device=a.device):
                while True:
                    ((a + vectors[0]).sum(axis=1) @ a).numpy()
        for _ in range(4):
            threading.Thread(target=compute_for_ever, daemon=True).start()
        time.sleep(0.1)
    """)


def test_arrays_and_fused_functions_reach_spawned_workers(backend, tmp_path):
    (tmp_path / "main.py").write_text(f"""
import multiprocessing
import cukernels as ck

@ck.fuse
def scaled(a):
    return a * 2 + 1

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        result = pool.apply(scaled, [ck.asarray([1.0, 2.0], device="{backend}")])
    print(result.device[:4], result.numpy())
""")
    assert python(tmp_path / "main.py") == f"{backend} [3. 5.]\n"


@pytest.mark.windows
def test_threads_follow_windows_affinity_mask():
    body = """
        import ctypes
        this_process, first_core = ctypes.c_void_p(-1), ctypes.c_size_t(1)
        assert ctypes.windll.kernel32.SetProcessAffinityMask(this_process, first_core)
        print(ck._core.thread_count())
    """
    assert script(body) == "1\n"


@pytest.mark.linux
def test_threads_follow_the_affinity_mask():
    body = """
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        print(ck._core.thread_count())
    """
    assert script(body) == "1\n"


@pytest.mark.linux
def test_full_host_memory_is_an_error_that_the_index_survives():
    body = """
        import resource
        index = ck.FlatIndex(vectors, device="cpu")
        untouched = np.zeros((1 << 22, 64), np.float32)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (1 << 29),) * 2)
        try:
            index.add(untouched)
        except ck.OutOfMemoryError as error:
            print(error)
        finds_itself(index)
    """
    assert "1029 MiB on cpu" in script(body, CUWHEEL_BACKEND="cpu")


@pytest.mark.linux
def test_a_cpu_index_works_on_both_sides_of_a_fork():
    script("""
        index = ck.FlatIndex(vectors, device="cpu")
        def search_with_new_threads():
            finds_itself(index)
            assert len(os.listdir("/proc/self/task")) == ck._core.thread_count()
        in_child(search_with_new_threads)
        finds_itself(index)
    """)


@pytest.mark.gpu
@pytest.mark.linux
def test_a_child_forked_before_the_gpu_is_used_can_use_it():
    script("""
        assert ck.backend() == "cuda"
        finds_itself(ck.FlatIndex(vectors, device="cpu"))
        in_child(lambda: finds_itself(ck.FlatIndex(vectors, device="cuda")))
        finds_itself(ck.FlatIndex(vectors, device="cuda"))
    """)


@pytest.mark.gpu
@pytest.mark.linux
def test_a_child_forked_after_the_gpu_is_used_is_told_to_spawn():
    body = """
        index = ck.FlatIndex(vectors, device="cuda")
        a = ck.ones(3, device="cuda")
        def try_both_devices():
            uses = [lambda: finds_itself(index), lambda: ck.FlatIndex(vectors), lambda: a + a]
            for use in [*uses, a.numpy, ck.Stream]:
                try:
                    use()
                except ck.NoDeviceError as error:
                    print(error)
            finds_itself(ck.FlatIndex(vectors, device="cpu"))
        in_child(try_both_devices)
        finds_itself(index)
    """
    assert script(body).count('"spawn"') == 5

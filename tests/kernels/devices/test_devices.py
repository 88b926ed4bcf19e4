"""Choosing a device, and its memory pool."""

import gc
import logging
import pickle
import threading
import warnings

import numpy as np
import pytest

import cukernels as ck
from processes import script


def test_the_list_has_the_best_device_first_and_the_cpu_last():
    found = ck.devices()
    assert (found[0], found[-1]) == (ck.Device(), "cpu")
    assert len(set(found)) == len(found)
    assert (len(found) > 1) == (ck.backend() == "cuda")
    matrix = ck.peer_access_matrix()
    assert matrix.shape == (len(found), len(found))
    assert not (matrix.diagonal().any() or matrix[-1].any() or matrix[:, -1].any())


def test_a_device_describes_itself(on):
    free, total = ck.memory_info()
    assert 0 < free <= total == on.total_memory
    assert on.name and on.multiprocessors >= 1
    assert on.compute_capability is None if on == "cpu" else on.compute_capability >= (6, 0)
    assert pickle.loads(pickle.dumps(on)) == on == str(on)
    with pytest.raises(ck.NoDeviceError, match=r"no peer access.*Array\.to"):
        on.enable_peer_access("cpu")


def test_with_blocks_nest_and_belong_to_their_thread(backend):
    seen = []
    with ck.Device(backend) as outer, pytest.raises(ZeroDivisionError):
        try:
            with ck.Device("cpu"):
                thread = threading.Thread(target=lambda: seen.append(ck.zeros(1).device))
                thread.start()
                thread.join()
                seen += [ck.zeros(1).device, ck.FlatIndex([[1]]).device]
                seen.append((ck.zeros(1, device=outer) + 1).device)
                raise ZeroDivisionError
        finally:
            seen.append(ck.zeros(1).device)
    assert seen == [ck.devices()[0], "cpu", "cpu", outer, outer]


def test_a_missing_gpu_is_named():
    with pytest.raises(ck.NoDeviceError, match="cuda:99"):
        ck.Device("cuda:99")


def test_the_pool_counts_what_lives(on):
    gc.collect()
    pool, size = on.pool, 8 << 20
    before = pool.used_bytes()
    view = ck.ones(size // 8).reshape(2, -1).T
    index = ck.FlatIndex(np.ones((1000, 8)))
    assert pool.used_bytes() == before + size + 32_000 <= pool.peak_bytes()
    assert pool.total_bytes() >= pool.used_bytes()
    del view, index
    assert pool.used_bytes() == before


@pytest.mark.hardware
def test_freed_memory_is_kept_until_it_is_released(on):
    gc.collect()
    on.pool.free_all_blocks()
    kept = on.pool.free_bytes()
    ck.ones(96 << 17)
    on.synchronize()
    assert on.pool.free_bytes() >= max(96 << 20, kept)
    on.pool.free_all_blocks()
    assert on.pool.free_bytes() <= kept


def test_the_limit_raises_with_the_sizes_and_work_carries_on(on):
    gc.collect()
    a = ck.ones(1 << 18)
    on.pool.limit = limit = on.pool.used_bytes() + (1 << 20)
    assert on.pool.limit == limit
    for call in (lambda: a + a, a.copy, lambda: ck.zeros(1 << 18, device=on)):
        with pytest.raises(ck.OutOfMemoryError, match=rf"2 MiB on {on}: .* \d+ MiB in use.*limit"):
            call()
    assert a.sum().item() == 1 << 18
    on.pool.limit = None
    assert (a + a).sum().item() == 1 << 19
    with pytest.raises(ValueError, match=r"pool\.limit must be at least 0"):
        on.pool.limit = -1


@pytest.mark.parametrize("memory", ["device", "unified"])
def test_more_than_the_device_has_raises_with_the_sizes(on, memory):
    before = on.pool.used_bytes(), on.pool.peak_bytes()
    with pytest.raises(
        ck.OutOfMemoryError, match=rf"allocate \d+ MiB on {on}, which has \d+ of \d+"
    ):
        ck.empty(1 << 50, device=on, memory=memory)
    assert (on.pool.used_bytes(), on.pool.peak_bytes()) <= before
    assert ck.ones(3).sum().item() == 3


@pytest.fixture
def full_gpu():
    gpu = ck.Device("cuda")
    gpu.pool.limit = 0
    yield gpu
    gpu.pool.limit = None


@pytest.mark.gpu
def test_work_on_host_inputs_moves_to_the_cpu_with_a_warning(full_gpu):
    x = np.eye(3, dtype="f4")
    for call in (lambda: ck.asarray(x), lambda: ck.ones(3), lambda: ck.FlatIndex(x)):
        with pytest.warns(RuntimeWarning, match="GPU is full.*limit") as caught:
            assert call().device == "cpu"
        assert [warning.filename for warning in caught] == [__file__]
    for call in (lambda: ck.relu(x), lambda: ck.cosine_similarity(x, x)):
        with pytest.warns(RuntimeWarning, match="GPU is full"):
            np.testing.assert_array_equal(call(), x)


@pytest.mark.gpu
def test_work_with_a_named_device_does_not_move(full_gpu):
    with warnings.catch_warnings(), pytest.raises(ck.OutOfMemoryError):
        warnings.simplefilter("error")
        ck.FlatIndex(np.eye(3), device=full_gpu)


@pytest.mark.gpu
def test_a_gpu_with_too_little_memory_is_passed_over():
    body = """
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            print(ck.zeros(1).device, ck.devices(), ck.ones(1, device="cuda:0").item())
        print(caught[0].message)
    """
    chosen, warning = script(body, CUKERNELS_MIN_GPU_MEMORY=" 1.5 tib").splitlines()
    assert chosen == "cpu [Device('cpu')] 1.0"
    assert "passes over cuda:0" in warning and "asks for 1572864 MiB" in warning


def test_a_wrong_minimum_of_memory_is_named():
    body = """
        try:
            ck.zeros(1)
        except ValueError as error:
            print(error)
    """
    assert "such as 8GiB, not 'lots'" in script(body, CUKERNELS_MIN_GPU_MEMORY="lots")


@pytest.mark.gpu
def test_copies_between_devices_are_logged(caplog):
    with caplog.at_level(logging.DEBUG, "cukernels"):
        ck.asarray(np.ones(4), device="cuda:0")
    assert "copying 32 bytes from cpu to cuda:0" in caplog.messages


RESIDENT_ON_LINUX = """
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
"""
RESIDENT_ON_WINDOWS = """
def resident():
    import ctypes
    counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS
    assert ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, 72)
    return counters[2]
"""


@pytest.mark.hardware
@pytest.mark.parametrize(
    "resident",
    [
        pytest.param(RESIDENT_ON_LINUX, id="linux", marks=pytest.mark.linux),
        pytest.param(RESIDENT_ON_WINDOWS, id="windows", marks=pytest.mark.windows),
    ],
)
def test_a_million_allocations_leak_nothing(backend, resident):
    script(f"""{resident}
pool, a = ck.Device("{backend}").pool, ck.ones(8, device="{backend}")
def allocate(count):
    for _ in range(count):
        a + a
    for _ in range(count // 100):
        ck.asarray(np.ones(8), device=a.device).T.sum().numpy(), a.__dlpack__()
    return pool.used_bytes(), pool.total_bytes(), resident()
before, after = allocate(20_000), allocate(1_000_000)
assert before[:2] == after[:2] and 0 < after[2] < before[2] + (2 << 20), (before, after)
""")


def test_a_misspelt_setting_is_refused(on):
    for owner, name in ((on, "limit"), (on.pool, "limt")):
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)

"""What an index holds as it grows and shrinks, and what happens when memory runs out."""

import gc

import numpy as np
import pytest

import cukernels as ck
from processes import script
from search_reference import check_against, small_integers


@pytest.mark.parametrize("at_once", [1, 500])
@pytest.mark.parametrize(("rerank", "row_bytes"), [(None, 32), (0, 4), (2, 36)])
def test_removing_half_gives_its_memory_back(on, rerank, row_bytes, at_once):
    vectors = small_integers(0, 1000, 8)
    gc.collect()
    before = on.pool.used_bytes()
    if rerank is None:
        index = ck.FlatIndex(vectors)
    else:
        index = ck.PQIndex(vectors[:10], subspaces=4, rerank=rerank)
        index.add(vectors[10:])
    besides_rows = on.pool.used_bytes() - before - 1000 * row_bytes
    for ids in np.arange(0, 1000, 2).reshape(-1, at_once):
        index.remove(ids)
    held = (on.pool.used_bytes() - before - besides_rows) / row_bytes
    assert len(index) == 500 <= held <= (500 if at_once > 1 else 500 * 8 / 7)


def test_a_full_device_can_still_remove_and_gives_the_memory_back_later(on):
    vectors = small_integers(0, 1000, 8)
    index = ck.FlatIndex(vectors, metric="l2")
    gc.collect()
    full = on.pool.limit = on.pool.used_bytes()
    with pytest.raises(ck.OutOfMemoryError):
        index.add(vectors, ids=np.arange(3000, 2000, -1))
    assert index.remove(range(500)) == 500
    on.pool.limit = None if on == "cpu" else full
    check_against(index, dict(enumerate(vectors[500:], 500)), vectors[:2], 5)
    on.pool.limit = None
    assert index.remove(500) == 1
    assert on.pool.used_bytes() == full - 501 * 32
    assert index.add(vectors[:1]).tolist() == [1000]


@pytest.mark.linux
def test_growing_and_shrinking_leave_little_more_resident_than_the_data():
    body = """
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()

        import resource
        batch = np.ones((2000, 128), np.float32)
        index = ck.FlatIndex(batch, device="cpu")
        before, data = resident(), 100 * batch.nbytes
        for _ in range(99):
            index.add(batch)
        grown = resident()
        index.remove(index.ids[::2])
        print((grown - before) / data, (resident() - before) / data)
    """
    grown, halved = map(float, script(body).split())
    assert 0.9 < grown < 1.2 and 0.4 < halved < 0.65


@pytest.mark.posix
@pytest.mark.parametrize(
    "call", ["index.add(rows, ids=np.arange(400_000, 0, -1) << 20)", "index.remove(range(50_000))"]
)
def test_ctrl_c_halfway_changes_nothing(call):
    body = f"""
        rows = np.broadcast_to(np.float32(1), (400_000, 64))
        index = ck.FlatIndex(rows, device="cpu")
        pool = ck.Device("cpu").pool
        before = pool.used_bytes()

        def stop_once_it_has_memory(*_):
            if pool.used_bytes() > before + (50 << 20):
                signal.setitimer(signal.ITIMER_REAL, 0)
                raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, stop_once_it_has_memory)
        time.sleep(0.06)  # The library looks for signals once in 50 ms.
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
            {call}
        except KeyboardInterrupt:
            print((index.ids == np.arange(400_000)).all(), index.add(rows[:1]))
    """
    assert script(body) == "True [400000]\n"

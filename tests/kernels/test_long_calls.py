"""Each long call releases the GIL, and those that the manual names stop on Ctrl-C.

Both are measured in processor time, which a busy machine does not stretch.
"""

import signal
import threading
import time
from functools import partial

import numpy as np
import pytest

import cukernels as ck

pytestmark = [pytest.mark.full, pytest.mark.linux]


def rows(count, dim=64):
    return np.random.default_rng(0).random((count, dim), np.float32)


def edges():
    """Random ids miss the caches, so that little memory makes a long call."""
    order = np.random.default_rng(0).permutation(2_000_000).astype(np.int32)
    return order[:-1], order[1:], np.ones(len(order) - 1, np.float32)


def from_first_node(search, *arguments, **options):
    graph = ck.Graph.from_edges(*(ends := edges()))
    return partial(search, graph, *arguments, ends[0][0], **options)


def repeated(count):
    return np.broadcast_to(rows(1), (count, 64))


CHAIN = np.column_stack([np.arange(1, 4000), np.zeros(3999, int), np.arange(2, 4001)])
# Each prepares its call.
STOPPABLE = {
    "cosine_similarity": lambda: partial(ck.cosine_similarity, *[rows(4000, 3000)] * 2),
    "FlatIndex": lambda: partial(ck.FlatIndex, repeated(3_000_000), dtype="float16"),
    "PQIndex": lambda: partial(ck.PQIndex, rows(30_000)),
    "PQIndex.add": lambda: partial(ck.PQIndex(rows(300)).add, repeated(1_000_000)),
    "PQIndex.encode": lambda: partial(ck.PQIndex(rows(300)).encode, repeated(1_000_000)),
    "Graph.from_edges": lambda: partial(ck.Graph.from_edges, *edges()),
    "bfs": lambda: from_first_node(ck.bfs),
    "shortest_paths": lambda: from_first_node(ck.shortest_paths),
    "semantic_search": lambda: from_first_node(
        ck.semantic_search, repeated(2_000_000), rows(1)[0], k=1, max_hops=300_000
    ),
    "infer": lambda: partial(ck.infer, CHAIN, vocabulary={"rdfs:subClassOf": 0}),
}
LONG = STOPPABLE | {
    # A search stops between batches that are longer than these. Its own test has several.
    "FlatIndex.search": lambda: partial(ck.FlatIndex(rows(100_000)).search, rows(1000), 1),
    "PQIndex.search": lambda: partial(ck.PQIndex(rows(300).repeat(100, 0)).search, rows(2000), 1),
    "Array.sum": lambda: ck.asarray(repeated(2_000_000)).sum,
    "Array.astype": lambda: partial(ck.asarray(repeated(3_000_000)).astype, "float16"),
    "Array.__matmul__": lambda: partial(ck.asarray(rows(2500, 2500)).__matmul__, rows(2500, 2500)),
    "relu": lambda: partial(ck.relu, ck.ones(200_000_000, dtype="float16")),
}


def longest_share(times):
    return np.diff(times).max() / (times[-1] - times[0])


@pytest.mark.parametrize("name", LONG)
def test_other_threads_run_meanwhile(name):
    with ck.Device("cpu"):
        call = LONG[name]()

    def work():
        with ck.Device("cpu"):
            times.append(time.process_time())
            call()

    times, worker = [], threading.Thread(target=work)
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        times.append(time.process_time())
    assert longest_share(times) < 0.6


@pytest.mark.parametrize("name", STOPPABLE)
def test_signals_are_handled_meanwhile(name):
    with ck.Device("cpu"):
        call, times = STOPPABLE[name](), []
        before = signal.signal(signal.SIGALRM, lambda *_: times.append(time.thread_time()))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        try:
            times.append(time.thread_time())
            call()
            times.append(time.thread_time())
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)
    assert longest_share(times) < 0.6 or np.diff(times).max() < 0.1  # It looks every 50 ms.

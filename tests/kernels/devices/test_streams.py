"""Streams and events. With a real GPU, a spinning kernel keeps a stream busy."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same


def test_a_with_block_sets_the_stream_and_the_device_of_its_thread(backend):
    stream, seen = ck.Stream(device=backend), []
    default = ck.get_current_stream(device=backend)
    with stream:
        assert ck.get_current_stream() == stream != default
        assert ck.zeros(1).device == stream.device
        thread = threading.Thread(target=lambda: seen.append(ck.get_current_stream(device=backend)))
        thread.start()
        thread.join()
        with default:
            seen.append(ck.get_current_stream())
    assert seen == [default, default] == [ck.get_current_stream(device=backend)] * 2
    assert default.ptr == 0


def suspended_in(block):
    def steps():
        with block:
            yield

    generator = steps()
    next(generator)
    return generator


def test_a_generator_ends_its_own_block(on):
    default = ck.get_current_stream()
    generators = [suspended_in(ck.Stream()), suspended_in(ck.Device("cpu"))]
    with ck.Stream(device=on) as stream:
        for generator in generators:
            generator.close()
            assert ck.get_current_stream() == stream
    assert ck.get_current_stream() == default


def test_a_block_cannot_end_in_another_thread(on):
    with ThreadPoolExecutor(1) as pool:
        generator = pool.submit(suspended_in, ck.Device("cpu")).result()
    with pytest.raises(RuntimeError, match="did not begin in this thread"):
        generator.close()
    assert ck.Device() == on


def test_events_time_work(on):
    a, stream = ck.ones(1 << 20), ck.Stream()
    on.synchronize()
    began = time.perf_counter()
    with stream:
        start, end = stream.record(), ck.Event()
        a + a
        end.record()
    assert 0 < ck.get_elapsed_time(start, end) <= (time.perf_counter() - began) * 1000
    assert end.done and stream.done


def test_an_event_that_was_never_recorded_is_done(on):
    event, stream = ck.Event(), ck.Stream()
    stream.wait_event(event)
    event.synchronize()
    assert event.done
    with pytest.raises(ValueError, match="must have been recorded"):
        ck.get_elapsed_time(event, stream.record())
    with pytest.raises(TypeError, match=r"ck\.Event"):
        stream.wait_event(stream)


def test_a_pipeline_through_pinned_memory(on):
    batches = np.random.default_rng(0).standard_normal((6, 5000), dtype="f4")
    streams = [ck.Stream(), ck.Stream()]
    inputs = [ck.asarray(batch, memory="pinned") for batch in batches]
    outputs = [ck.empty(5000, dtype="f4", memory="pinned") for _ in batches]
    for i in range(len(batches)):
        with streams[i % 2]:
            ck.copyto(outputs[i], ck.relu(inputs[i].to(on)))
    for output, batch in zip(outputs, batches, strict=True):
        assert_same(output, np.maximum(batch, 0))


def test_an_array_outlives_many_streams(on):
    a, results = ck.ones(100), []
    for number in range(40):
        with ck.Stream():
            results.append(a * number)
    a += 1
    assert [result.sum().item() for result in results] == list(range(0, 4000, 100))


def test_a_range_is_a_block_or_a_decorator():
    @ck.nvtx_range("outer")
    def work():
        with ck.nvtx_range("inner é"):
            return 7

    assert (work(), work()) == (7, 7)
    with pytest.raises(TypeError, match="must be a string"), ck.nvtx_range(None):
        pass


@pytest.mark.gpu
def test_a_stream_is_adopted_by_protocol_or_handle():
    own = ck.Stream(device="cuda")
    offer = type("Offer", (), {"__cuda_stream__": lambda _: (0, own.ptr)})()
    assert ck.Stream.from_external(offer) == ck.Stream.from_external(own.ptr) == own
    assert ck.Stream.from_external(1) == ck.get_current_stream()
    with pytest.raises(ValueError, match="per-thread"):
        ck.Stream.from_external(2)
    with pytest.raises(ValueError, match="cannot be used on the CPU"):
        ck.Stream.from_external(own.ptr, device="cpu")


SLOW_FILL = """
extern "C" __global__ void slow_fill(float* out, float value) {
  for (long long start = clock64(); clock64() - start < 400000000;) {}
  out[threadIdx.x] = value;
}
"""


@pytest.fixture
def slow_fill():
    """Queues a fill of 32 floats that takes about a quarter of a second."""
    kernel = ck.compile(SLOW_FILL, device="cuda")["slow_fill"]
    # Loading a kernel at its first launch can wait for the GPU.
    (ck.ones(32, dtype="f4") + 1).numpy()
    return lambda array, value: kernel.launch(1, 32, array, float(value))


@pytest.mark.gpu
@pytest.mark.hardware
def test_work_is_asynchronous_and_follows_its_array(slow_fill):
    first, second, a = ck.Stream(), ck.Stream(), ck.zeros(32, dtype="f4")
    with first:
        slow_fill(a, 5)
    with second:
        b = a + 1
    assert not first.done and not second.done
    assert_same(b, np.full(32, 6, "f4"))


@pytest.mark.gpu
@pytest.mark.hardware
def test_a_stream_waits_for_an_event(slow_fill):
    first, second = ck.Stream(), ck.Stream()
    with first:
        slow_fill(ck.empty(32, dtype="f4"), 5)
    second.wait_event(first.record())
    assert not second.done
    second.synchronize()
    assert first.done


@pytest.mark.gpu
@pytest.mark.hardware
def test_memory_is_not_reused_while_work_on_it_is_pending(slow_fill):
    a = ck.zeros(32, dtype="f4")
    with ck.Stream() as side:
        slow_fill(a, 5)
    del a
    fresh = [ck.ones(32, dtype="f4") for _ in range(50)]
    side.synchronize()
    assert all((array.numpy() == 1).all() for array in fresh)


@pytest.mark.gpu
@pytest.mark.hardware
def test_search_does_not_wait_for_other_streams(slow_fill):
    busy, ours, rows = ck.Stream(), ck.Stream(), ck.ones((3, 4), dtype="f4")

    def search():
        with ours:
            ck.cosine_similarity(rows, rows)
            ck.FlatIndex(rows).search(rows, 2)

    search()  # Loads the kernels.
    with busy:
        slow_fill(ck.empty(32, dtype="f4"), 5)
    search()
    assert not busy.done


@pytest.mark.parametrize("extra", [0, 5, 3 << 20])
def test_a_large_upload_arrives_whole_and_may_be_overwritten_at_once(on, extra):
    host = np.arange(-1, (4 << 20) + extra, dtype=np.int32)[1:]  # Not aligned for vectors.
    with ck.Stream():
        array = ck.zeros(host.shape, dtype=host.dtype)
        ck.copyto(array, host)
        host[:] = 0
        np.testing.assert_array_equal(array.numpy(), np.arange(host.size))

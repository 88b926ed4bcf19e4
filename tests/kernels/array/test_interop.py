"""Sharing memory through NumPy's protocols, DLPack and __cuda_array_interface__."""

import gc
import weakref

import numpy as np
import pytest

import cukernels as ck
from array_reference import Interface, Producer, assert_same, random_pair, random_shape


@pytest.mark.parametrize("take", [ck.from_dlpack, lambda x: ck.asarray(x, device="cpu")])
def test_numpy_and_the_cpu_share_memory_both_ways(take, dtype):
    host = np.arange(24).astype(dtype).reshape(4, 6)[1:, ::2].T
    for array in (take(host), take(Producer(host))):
        for back in (array.numpy(), np.asarray(array), np.from_dlpack(array)):
            assert (back.ctypes.data, back.strides) == (host.ctypes.data, host.strides)
            np.testing.assert_array_equal(back, host, strict=True)


def test_each_side_keeps_the_other_alive_for_as_long_as_it_needs_to():
    host = np.arange(5.0)
    alive = weakref.ref(host)
    capsule = ck.asarray(Producer(host)).T.__dlpack__()
    del host
    gc.collect()
    assert alive() is not None
    del capsule
    assert alive() is None


def test_unaligned_and_byte_swapped_data_is_copied(on):
    unaligned = np.zeros(3, [("a", "u1"), ("b", "f8")])["b"]
    unaligned[:] = [1, 2, 3]
    assert_same(ck.asarray(unaligned), [1.0, 2.0, 3.0])
    assert_same(ck.asarray(np.array([1, 2], ">f4")), np.float32([1, 2]))


def test_read_only_stays_read_only():
    array = ck.asarray(np.broadcast_to(1.0, 3), device="cpu")
    assert not array.numpy().flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        ck.copyto(Producer(array), 2)
    with pytest.raises(BufferError, match="read-only"):
        array.__dlpack__(copy=False)


@pytest.mark.parametrize("memory", ["device", "unified"])
def test_dlpack_shares_any_layout(on, dtype, memory):
    rng = np.random.default_rng(0)
    for _ in range(10):
        host, array = random_pair(rng, random_shape(rng), dtype)
        array = array.to(on, memory=memory)
        again = ck.asarray(Producer(array))
        assert_same(again, host)
        if host.size and min(array.strides, default=0) >= 0:
            ck.copyto(again, 99)
            assert (array.numpy() == 99).all()


def test_a_producer_from_before_dlpack_1_is_read(on):
    array = ck.ones(3)
    old = Producer(array)
    old.__dlpack__ = lambda stream=None: array.__dlpack__(stream=stream)
    assert_same(ck.asarray(old), np.ones(3))


def test_a_consumer_can_ask_for_a_copy_or_for_the_cpu(on):
    array = ck.ones(3)
    copied, on_cpu = Producer(array), Producer(array)
    copied.__dlpack__ = lambda **options: array.__dlpack__(**options, copy=True)
    on_cpu.__dlpack__ = lambda **options: array.__dlpack__(**options, dl_device=(1, 0))
    on_cpu.__dlpack_device__ = lambda: (1, 0)
    ck.copyto(copied, 2)
    assert np.from_dlpack(on_cpu).tolist() == [1, 1, 1]


def test_other_libraries_arrays_give_arrays(on):
    x = np.eye(3, dtype="f4")
    foreign = Producer(ck.asarray(x))
    assert_same(ck.relu(foreign), x)
    assert_same(ck.asarray(x) + foreign, 2 * x)
    assert_same(ck.cosine_similarity(x, foreign), x)
    with ck.Device("cpu"):
        index = ck.FlatIndex(foreign)
    assert_same(index.search(foreign, 1)[1], np.int64([[0], [1], [2]]))
    assert_same(index.add(foreign), np.int64([3, 4, 5]))


def test_what_cannot_be_shared_is_named():
    with pytest.raises(TypeError, match="not uint64"):
        ck.asarray(Producer(np.zeros(2, "u8")))
    with pytest.raises(ValueError, match="at most 8 axes"):
        ck.asarray(Producer(np.zeros((1,) * 9)))
    with pytest.raises(TypeError, match=r"ck\.asarray"):
        ck.from_dlpack([1])
    odd = Producer(np.zeros(2))
    odd.__dlpack__ = lambda **_: None
    with pytest.raises(TypeError, match="unused DLPack capsule"):
        ck.asarray(odd)
    odd.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(ValueError, match="DLPack type 10"):
        ck.asarray(odd)
    assert not hasattr(ck.ones(1, device="cpu"), "__cuda_array_interface__")


@pytest.mark.gpu
def test_the_cuda_array_interface_describes_the_array_and_its_stream():
    array = ck.ones((2, 3), dtype="f4", device="cuda")
    described = array.T.__cuda_array_interface__
    assert described.pop("data")[1] is False
    assert described == {
        "version": 3,
        "shape": (3, 2),
        "typestr": "<f4",
        "strides": (4, 12),
        "stream": 1,
    }
    with ck.Stream() as stream:
        assert array.__cuda_array_interface__["stream"] == stream.ptr
        offered = Interface(array)
    ck.copyto(offered, 4)
    assert array.sum().item() == 24
    with pytest.raises(ValueError, match="whole float32 items"):
        ck.asarray(Interface(array, strides=(6, 2)))
    with pytest.raises(ValueError, match="CUDA does not know"):
        ck.asarray(Interface(array, data=(np.ones(6).ctypes.data, False)))


@pytest.mark.gpu
def test_numpy_gets_a_copy_of_device_memory_and_shares_pinned_memory():
    with pytest.raises(ValueError, match="Allow a copy"):
        ck.ones(2, device="cuda").__array__(copy=False)
    pinned = ck.ones(2, device="cuda", memory="pinned")
    assert np.shares_memory(np.from_dlpack(pinned), np.asarray(pinned))

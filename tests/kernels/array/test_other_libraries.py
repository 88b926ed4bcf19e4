"""Sharing memory and streams with real PyTorch, JAX and CuPy."""

import numpy as np
import pytest

import cukernels as ck
from array_reference import Interface, assert_same
from peers import peer

pytestmark = [pytest.mark.full, pytest.mark.hardware, pytest.mark.xdist_group("peers")]


@pytest.fixture
def torch():
    return peer("torch", "torch==2.13.0")


@pytest.fixture
def cupy():
    return peer("cupy", "cupy-cuda13x")


@pytest.fixture
def jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return peer("jax", "jax[cuda13]" if ck.backend() == "cuda" else "jax")


def test_pytorch_shares_memory_both_ways(torch, on, dtype):
    whole = torch.from_numpy(np.arange(24).astype(dtype).reshape(4, 6)).to(str(on))
    for tensor in (whole, whole[1:, ::2].T, whole[2, 3], whole[:0], whole[0].expand(3, 6)):
        array = ck.asarray(tensor)
        assert_same(array, tensor.cpu().numpy())
        back = torch.from_dlpack(array)
        assert torch.equal(back, tensor) and back.data_ptr() == tensor.data_ptr()
    ck.copyto(whole, 7)
    assert (whole == 7).all()


def test_pytorch_survives_a_reversed_array(torch):
    array = ck.asarray(np.arange(3.0)[::-1], device="cpu")
    assert torch.from_dlpack(array).tolist() == [2, 1, 0]


def test_pytorchs_other_types_are_named(torch, on):
    with pytest.raises(TypeError, match="bfloat16"):
        ck.FlatIndex(torch.ones(1, 2, dtype=torch.bfloat16, device=str(on)))
    with pytest.raises(TypeError, match="not bfloat16"):
        ck.asarray(torch.ones(2, dtype=torch.bfloat16, device=str(on)))


def test_jax_shares_memory_both_ways(jax, on):
    host = np.arange(24, dtype="f4").reshape(4, 6)
    theirs = jax.device_put(host, jax.devices(str(on)[:4])[0])
    array = ck.asarray(theirs)
    assert_same(array, host)
    assert ck._core.address(array) == theirs.unsafe_buffer_pointer()
    result = array * 2
    back = jax.numpy.from_dlpack(result)
    assert back.unsafe_buffer_pointer() == ck._core.address(result)
    np.testing.assert_array_equal(back, host * 2)
    np.testing.assert_array_equal(jax.numpy.from_dlpack(result.T), host.T * 2)


@pytest.mark.gpu
@pytest.mark.parametrize("memory", ["device", "unified"])
def test_cupy_shares_memory_both_ways(cupy, dtype, memory):
    theirs = cupy.arange(24).astype(dtype).reshape(4, 6)[1:, ::2].T
    for offered in (theirs, Interface(theirs)):
        assert_same(ck.asarray(offered), theirs.get())
        assert ck._core.address(ck.asarray(offered)) == theirs.data.ptr
    ours = ck.zeros(3, dtype=dtype, memory=memory)
    cupy.from_dlpack(ours)[0] = 1
    cupy.asarray(ours)[1] = 2
    assert ours.numpy().tolist() == [1, 2, 0]


@pytest.mark.gpu
def test_a_tensor_from_a_busy_stream_is_ordered_without_a_wait(torch):
    ours, theirs, unrelated = ck.Stream(), torch.cuda.Stream(), torch.cuda.Stream()
    tensor = torch.ones(1000, device="cuda").fill_(0)
    (ck.asarray(tensor) + 1).numpy()
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    with torch.cuda.stream(unrelated):
        torch.cuda._sleep(4_000_000_000)
    with torch.cuda.stream(theirs), ours:
        torch.cuda._sleep(400_000_000)
        tensor.fill_(5)
        result = ck.asarray(tensor) + 1
        assert not ours.done
        back = torch.from_dlpack(result)
        assert back.cpu().tolist() == [6] * 1000
    assert not unrelated.query()


@pytest.mark.gpu
def test_their_streams_are_adopted(torch, cupy):
    for theirs in (torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)):
        with ck.Stream.from_external(theirs) as adopted:
            assert adopted.ptr == getattr(theirs, "cuda_stream", None) or adopted.ptr == theirs.ptr
            result, done = ck.ones(1 << 24).sum(), adopted.record()
        theirs.synchronize()
        assert done.done and result.item() == 1 << 24


@pytest.mark.gpu
def test_cublas_is_found_beside_pytorch(torch):
    libraries = ck._devices.libraries
    releases = libraries.usable_releases(ck._core.driver_version(), ck.Device().compute_capability)
    assert libraries.load("cublas", releases).cublasGemmStridedBatchedEx

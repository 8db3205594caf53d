"""What is particular to PyTorch, CuPy and JAX."""

import numpy as np
import pytest

import teamblas as tb
from teamblas import linalg

scaled_inverse = tb.kernel(2)(lambda a, factor: factor * np.linalg.inv(a))


def test_results_are_of_the_callers_type(xp, random):
    a = random(50, 3, 3) + 4 * np.eye(3)
    xp.check(linalg.solve(xp.array(a), xp.array(a[0, 0])), np.linalg.solve(a, a[0, 0]))
    xp.check(linalg.slogdet(xp.array(a[0])).sign, 1.0)
    xp.check(linalg.inv(xp.array(np.diag([2, 4]))), np.diag([0.5, 0.25]))
    xp.check(scaled_inverse(xp.array(a.astype(np.float32)), 2), np.float32(2 * np.linalg.inv(a)), 1e-5)


def test_each_result_has_memory_of_its_own(xp):
    first, second = (linalg.det(xp.array(np.diag([x, 1.0]))) for x in (2.0, 3.0))
    zero = getattr(xp.module, "numpy", xp.module).zeros(())
    assert [float(first), float(second), float(zero)] == [2, 3, 0]


@pytest.mark.parametrize("name", ["torch-cpu", "torch-gpu"])
def test_lazy_tensors_and_autograd(need, random, name):
    torch, a = need(name), random(5, 2, 2, dtype=complex)
    x = torch.array(a)
    torch.check(linalg.inv(x.conj()), np.linalg.inv(a.conj()))
    torch.check(linalg.inv(x.conj().imag), np.linalg.inv(-a.imag))
    with pytest.raises(ValueError, match="lazily"):
        linalg.inv(x, out=x.clone().conj())
    with pytest.raises(TypeError):
        linalg.inv(x.real.bfloat16())

    weight = x.real.clone().requires_grad_()
    with pytest.raises(RuntimeError, match="autograd"):
        linalg.inv(weight)
    saved = x.real.clone()
    loss = (weight * saved).sum()
    linalg.inv(x.real, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("name", ["jax-cpu", "jax-gpu"])
def test_jax_arrays_are_never_changed_or_traced(need, name):
    jax = need(name)
    a = jax.array(np.eye(2))
    with pytest.raises(ValueError, match="read-only"):
        linalg.inv(a, out=a + 1)
    with pytest.raises(TypeError, match=r"outside jax.jit"):
        jax.module.jit(linalg.inv)(a)
    with jax.module.enable_x64(False), pytest.raises(TypeError, match="jax_enable_x64"):
        linalg.inv(jax.array(np.eye(2, dtype=np.int32)))


@pytest.mark.parametrize("name", ["torch-gpu", "cupy-gpu", "jax-gpu"])
def test_work_is_in_the_order_of_the_callers_stream(need, name):
    """The input is made by slow work on a new stream, and the result is used there at once."""
    gpu = need(name)
    slow, eye = gpu.array(np.full((2048, 2048), 1 / 2048)), gpu.array(np.tile(np.eye(3), (100_000, 1, 1)))
    gpu.numpy(eye)

    def work(factor):
        x = slow
        for _ in range(30):
            x = x @ slow
        a = eye * (factor * 2048 * x[0, 0])
        return gpu.numpy((linalg.solve(a, linalg.matmul(a, a)) + scaled_inverse(a, factor, status=True)[0]).sum(0))

    for factor in (2.0, 4.0, 8.0):
        if name == "jax-gpu":
            total = work(factor)
        else:
            cuda = gpu.module.cuda
            with cuda.Stream(non_blocking=True) if name == "cupy-gpu" else cuda.stream(cuda.Stream()):
                total = work(factor)
        assert np.allclose(total, 100_000 * (factor + 1) * np.eye(3))


def test_calls_with_a_status_can_be_captured_in_a_graph(need, random):
    torch = need("torch-gpu")
    a, b = torch.array(random(100, 3, 3)), torch.array(random(100, 3, 1))
    linalg.solve(a, b)
    graph = torch.module.cuda.CUDAGraph()
    with torch.module.cuda.graph(graph):
        x, _ = linalg.solve(a, b, status=True)
    b *= 2
    graph.replay()
    torch.check(x, np.linalg.solve(torch.numpy(a), torch.numpy(b)), 1e-9)

"""Times teamblas beside NumPy, PyTorch and JAX, in double precision.

    python benches/compare.py cpu     on one core, beside NumPy and JAX
    python benches/compare.py cuda    beside PyTorch and JAX

Each contestant does the user's whole job, which includes making the arrays of its results. They take turns, and the
best time of each counts.
"""

import argparse
import itertools
import os
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("backend", choices=["cpu", "cuda"])
parser.add_argument("--only", choices=["linalg", "material", "overhead"])
parser.add_argument("--sides", type=int, nargs="+", default=[2, 3, 4, 6, 8, 12, 16, 24, 32])
parser.add_argument("--mebibytes", type=float, help="the size of each stack: 16 on the CPU, and 256 on CUDA")
OPTIONS = parser.parse_args()

if OPTIONS.backend == "cpu":
    # Every library sizes its pool of threads by the cores that it may use, when it is loaded.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    os.environ["JAX_PLATFORMS"] = "cpu"
os.environ |= {"JAX_ENABLE_X64": "true", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}

import numpy as np  # noqa: E402

import teamblas as tb  # noqa: E402

ROUNDS, GOES = 2, 4
Job = Callable[[], Any]


def race(jobs: Sequence[Job], finish: Callable[[], Any] = lambda: None, repeats: int = 1) -> list[float]:
    """Gives the seconds that each job takes."""
    best = [float("inf")] * len(jobs)
    for _ in range(ROUNDS):
        for number, job in enumerate(jobs):
            # Each has several goes in a row, since the first may pay for the memory that the last contestant freed.
            for _ in range(GOES):
                start = time.perf_counter()
                for _ in range(repeats):
                    job()
                finish()
                best[number] = min(best[number], (time.perf_counter() - start) / repeats)
    return best


def linalg(peer: Any, array: Callable[[Any], Any], finish: Callable[[], Any], mebibytes: float) -> None:
    rng, names = np.random.default_rng(0), ["solve", "inv", "det", "cholesky", "matmul"]
    print(f"Speed over {peer.__name__}, and our nanoseconds for an item\n{'n':>3}", *(f"{own:>15}" for own in names))
    ratios = {}
    for n in OPTIONS.sides:
        general = array(rng.standard_normal((int(mebibytes * 2**20) // (8 * n * n), n, n)))
        definite, columns = general @ general.mT + array(np.eye(n)), general[..., :1] + 1
        given = {"solve": (general, columns), "cholesky": (definite,), "matmul": (general, definite)}
        print(f"{n:3}", end="")
        for name in names:
            arguments, functions = (given.get(name, (general,)), [getattr(own, name) for own in (tb.linalg, peer)])
            jobs = [partial(function, *arguments) for function in functions]
            found, expected = (job() for job in jobs)
            assert abs(found - expected).max() <= 1e-6 * abs(expected).max()
            del found, expected
            ours, theirs = race(jobs, finish)
            ratios[name, n] = theirs / ours
            print(f"{theirs / ours:8.2f} {1e9 * ours / len(general):7.2f}", end="", flush=True)
        print()
    weakest = min(ratios, key=ratios.__getitem__)
    print(
        f"Geometric mean {statistics.geometric_mean(ratios.values()):.2f}; least {ratios[weakest]:.2f}, for {weakest}"
    )


def energy(f: Any, xp: Any, by_cofactors: bool = False) -> Any:
    log = xp.log(xp.sum(f[0] * xp.cross(f[1], f[2])) if by_cofactors else xp.linalg.det(f))
    return 0.5 * (xp.sum(f * f) - 3) - log + log**2


def material(tensors: dict[str, Callable[[Any], Any]], finish: Callable[[], Any]) -> None:
    import jax

    @tb.kernel(2)
    def ours(f: tb.Item) -> tuple[tb.Item, tb.Item]:
        stress = tb.gradient(energy)
        return stress(f, np), tb.jacobian(stress)(f, np)

    def finished(function: Callable[[Any], Any], given: Any) -> Any:
        return jax.block_until_ready(function(given))

    f = np.eye(3) + np.random.default_rng(0).standard_normal((1_000_000, 3, 3)) / 20
    on_jax = jax.numpy.asarray(f)
    jobs: dict[str, Job] = {}
    for mode, by_cofactors in itertools.product((jax.jacfwd, jax.jacrev), (False, True)):
        stress = jax.grad(partial(energy, xp=jax.numpy, by_cofactors=by_cofactors))
        theirs = jax.jit(jax.vmap(partial(lambda stress, mode, f: (stress(f), mode(stress)(f)), stress, mode)))
        jobs[f"jax.jit, {mode.__name__}, {'cofactors' if by_cofactors else 'det'}"] = partial(finished, theirs, on_jax)
    for name, array in (tensors | {"JAX": jax.numpy.asarray}).items():
        jobs[f"teamblas on {name} arrays"] = partial(finished, ours, array(f))
    samples = [np.array(job()[1][:100].tolist()) for job in jobs.values()]
    assert all(np.allclose(own, samples[0], 1e-10, 1e-10) for own in samples)

    print("Neo-Hookean stress and tangent at a million points: milliseconds, and speed over JAX's best")
    times = race(list(jobs.values()), finish)
    for name, seconds in zip(jobs, times, strict=True):
        print(f"{name:>28} {1e3 * seconds:9.3f} {min(times[:4]) / seconds:6.2f}")


def overhead(peer: Any, array: Callable[[Any], Any], finish: Callable[[], Any]) -> None:
    a, square = array(np.eye(3)[None] + 1), tb.kernel(2)(lambda a: a @ a)
    print(f"Microseconds for a call on one 3 x 3 item: ours, and that of {peer.__name__}")
    for name, arguments in {"solve": (a, a), "inv": (a,), "det": (a,), "cholesky": (a,), "matmul": (a, a)}.items():
        functions = [getattr(own, name) for own in (tb.linalg, peer)]
        jobs = [partial(function, *arguments) for function in functions]
        print(f"{name:>9}", *(f"{1e6 * own:7.2f}" for own in race(jobs, finish, 2000)))
    print(f"{'kernel':>9} {1e6 * race([lambda: square(a)], finish, 2000)[0]:7.2f}")


def main() -> None:
    peer: Any = np.linalg
    array: Callable[[Any], Any]
    name, array, finish, mebibytes = "NumPy", np.asarray, lambda: None, 16
    if OPTIONS.backend == "cuda":
        import torch

        peer, name, finish, mebibytes = torch.linalg, "PyTorch", torch.cuda.synchronize, 256
        array = lambda x: torch.as_tensor(x, device="cuda")  # noqa: E731
    if OPTIONS.only in (None, "overhead"):
        overhead(peer, array, finish)
    if OPTIONS.only in (None, "linalg"):
        linalg(peer, array, finish, OPTIONS.mebibytes or mebibytes)
    if OPTIONS.only in (None, "material"):
        material({name: array}, finish)


main()

"""Chains with named parameters: index maps, assembly, reductions and files."""

import os
from pathlib import Path

import numpy as np
import pytest

import teamblas as tb

SAMPLES = sorted((Path(__file__).parents[2] / "tests/saved/version-1").glob("*.json"))


@pytest.fixture
def cells():
    """Each has 2 x 2 of 30 nodes, and some of those are skipped."""
    return np.random.default_rng(1).integers(-1, 30, (50, 2, 2))


def operator(atomic=False):
    chain = tb.Chain()
    basis = chain.constant([[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]]).mirror_symmetric()
    at_points = chain.gather("x", (2, 2)).contract(0, basis).contract(-1, basis) * chain.input("w", (3, 3))
    chain.scatter_add("y", at_points.contract(1, basis.T).contract(0, basis.T), atomic=atomic)
    return chain


def apply_by_hand(cells, signs, w, x):
    basis, y = np.array([[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]]), np.zeros(31)
    np.add.at(y, cells, signs * (basis.T @ ((basis @ (signs * np.append(x, 0)[cells]) @ basis.T) * w) @ basis))
    return y[:30]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("atomic", [False, True])
def test_a_matrix_free_operator(writable, random, cells, dtype, atomic):
    w, x, signs = random(50, 3, 3), random(30), np.where(random(50, 2, 2) < 0, -1, 1)
    nodes = tb.IndexMap(writable.array(cells.astype(dtype)), 30, signs)
    kernel, y = operator(atomic).compile(), writable.array(np.full(30, np.nan))
    given = {"x": nodes.gather(writable.array(x)), "w": writable.array(w)}
    assert kernel(**given, y=nodes.overwrite(y))["y"] is y
    writable.check(y, apply_by_hand(cells, signs, w, x))
    kernel(**given, y=nodes.subset(range(0, 50, 3)).scatter(y))
    writable.check(y, apply_by_hand(cells, signs, w, x) + apply_by_hand(cells[::3], signs[::3], w[::3], x))


def test_an_operator_in_place_with_a_strided_map(random, cells):
    w, x, nodes = random(3, 3), random(30), tb.IndexMap(cells[::-1].mT, 30)
    expected = apply_by_hand(cells.mT, 1, w, x)
    operator().compile()(x=nodes.gather(x), w=w, y=nodes.overwrite(x))
    assert np.allclose(x, expected)


def test_a_field_with_components(xp, random, cells):
    chain, u = tb.Chain(), random(30, 3)
    chain.output("local", chain.gather("u", (2, 2, 3)))
    found = chain.compile()(u=tb.IndexMap(xp.array(cells), 30).gather(xp.array(u)))
    xp.check(found["local"], np.where(cells[..., None] < 0, 0, u[cells]))


def test_assembly(backend, random, cells):
    rows, k = cells.reshape(50, 4), random(50, 4, 4)
    pattern, chain = tb.SparsityPattern(tb.IndexMap(backend.array(rows), 30)), tb.Chain()
    chain.assemble("values", chain.input("k", (4, 4)))
    values = chain.compile()(k=backend.array(k), values=pattern.scatter(backend.array(np.zeros(pattern.nnz))))["values"]
    found, expected = np.zeros(pattern.shape), np.zeros((31, 31))
    found[np.repeat(np.arange(30), np.diff(pattern.indptr)), pattern.indices] = backend.numpy(values)
    np.add.at(expected, (rows[:, :, None], rows[:, None, :]), k)
    assert np.allclose(found, expected[:30, :30])


def test_reductions(xp, random):
    chain, x, material = tb.Chain(), random(6, 50, 2), np.arange(50, dtype=np.uint8) % 3
    value = chain.input("x", 2)
    for reducer in ("sum", "min", "max", "argmin", "argmax"):
        chain.reduce(reducer, reducer, value)
    chain.reduce("by_key", "sum", value[0], key=chain.input("material", (), np.uint8), keys=3)
    found, flat = chain.compile()(x=xp.array(x), material=xp.array(material)), x.reshape(-1, 2)
    for name, expected in [
        ("sum", flat.sum(0)),
        ("min", flat.min(0)),
        ("argmax", flat.max(0)),
        ("argmin.at", flat.argmin(0)),
    ]:
        xp.check(found[name], expected)
    xp.check(found["by_key"], np.bincount(material, x[..., 0].sum(0)))


def test_updates_of_the_columns_of_one_table(writable):
    chain, table = tb.Chain(), writable.array(np.ones((4, 3)))
    step = chain.scalar("step") * chain.shared("direction", 2)
    chain.update("x", 2, lambda x: x * 2 + step)
    chain.add_to("count", chain.position())
    chain.output("single", step, np.float32)
    found = chain.compile()(step=2, direction=writable.array([1.0, 3.0]), x=table[:, :2], count=table[:, 2])
    writable.check(table, np.array([[4.0, 8, 1 + item] for item in range(4)]))
    writable.check(found["single"], np.float32([[2, 6]] * 4))


def test_options_and_names_that_are_no_identifiers():
    chain = tb.Chain(np.float32)
    chain.output("status", np.linalg.inv(chain.input('"; a*/', (2, 2))))
    found, status = chain.compile().run(
        {'"; a*/': np.float32(np.eye(2)[..., None] * [2, 0, 4])}, axes="first", status=True
    )
    assert (found["status"][0, 0, ::2].tolist(), status.failed.tolist()) == ([0.5, 0.25], [False, True, False])


def test_positions_are_right_or_refused():
    chain = tb.Chain()
    chain.output("y", chain.input("x") + chain.position())
    kernel = chain.compile()
    assert np.array_equal(kernel(x=np.zeros((3, 4)).T)["y"], np.arange(12).reshape(4, 3))
    assert np.array_equal(kernel(x=np.zeros((2, 3, 4)))["y"], np.arange(24).reshape(2, 3, 4))
    with pytest.raises(ValueError, match="at most two batch axes"):
        kernel(x=np.zeros((2, 3, 4)).T)


@pytest.mark.parametrize(
    ("error", "message", "change"),
    [
        (TypeError, "missing its argument 'w'", lambda nodes, y: {"w": None}),
        (TypeError, "no parameter 'z'", lambda nodes, y: {"z": 1}),
        (TypeError, "IndexMap.gather", lambda nodes, y: {"x": np.ones(30)}),
        (TypeError, "IndexMap.scatter", lambda nodes, y: {"y": nodes.gather(y)}),
        (TypeError, "expected an array of float64", lambda nodes, y: {"w": np.ones((3, 3), complex)}),
        (TypeError, "expected an array of float64", lambda nodes, y: {"y": nodes.scatter(y.view(np.int64))}),
        (TypeError, "must be an array", lambda nodes, y: {"y": nodes.scatter(y.tolist())}),
        (ValueError, "expected items of shape", lambda nodes, y: {"w": np.ones((50, 3, 2))}),
        (ValueError, "could not be broadcast", lambda nodes, y: {"w": np.ones((49, 3, 3))}),
        (ValueError, "batch counts", lambda nodes, y: {"w": np.ones((2, 50, 3, 3))}),
        (ValueError, r"a vector of shape \[30\]", lambda nodes, y: {"x": nodes.gather(np.ones(29))}),
        (ValueError, "read-only", lambda nodes, y: {"y": nodes.scatter(np.broadcast_to(y, 30))}),
    ],
)
def test_bad_arguments_write_nothing(cells, error, message, change):
    nodes, y = tb.IndexMap(cells, 30), np.full(30, 7.0)
    good = {"x": nodes.gather(np.ones(30)), "w": np.ones((3, 3)), "y": nodes.overwrite(y)}
    with pytest.raises(error, match=message):
        operator().compile().run(good | change(nodes, y))
    assert (y == 7).all()


@pytest.mark.parametrize(
    ("error", "make"),
    [
        (IndexError, lambda: tb.IndexMap([[0, 3]], 3)),
        (IndexError, lambda: tb.IndexMap([[0, -2]], 3)),
        (IndexError, lambda: tb.IndexMap([[0, 2**32]], 3)),
        (IndexError, lambda: tb.IndexMap(np.array([[2**64 - 1]], np.uint64), 3)),
        (IndexError, lambda: tb.IndexMap([[0, 1]], 3).subset([1])),
        (IndexError, lambda: tb.IndexMap([[0, 1]], 3).subset([-1])),
        (TypeError, lambda: tb.IndexMap([[0.0, 1.0]], 3)),
        (ValueError, lambda: tb.IndexMap(0, 3)),
        (ValueError, lambda: tb.IndexMap([[0, 1]], -3)),
        (ValueError, lambda: tb.IndexMap([[0, 1]], 3, [[1, 257]])),
        (ValueError, lambda: tb.IndexMap([[0, 1]], 3, [1, -1])),
        (TypeError, lambda: tb.Chain(np.int32)),
        (ValueError, lambda: tb.Chain().compile()),
        (ValueError, lambda: tb.Chain().input("x", (2, 0))),
        (ValueError, lambda: tb.Chain().input("x", -2)),
        (ValueError, lambda: (chain := tb.Chain()).output("x", chain.input("x"))),
        (ValueError, lambda: tb.Chain().constant([[1, 2, 3]] * 3).mirror_symmetric()),
    ],
)
def test_bad_maps_and_chains(error, make):
    with pytest.raises(error):
        make()


def test_a_map_serves_only_its_own_device(need, cells):
    gpu, nodes = need("cupy-gpu"), tb.IndexMap(cells, 30)
    x, w, y = (gpu.array(np.ones(shape)) for shape in (30, (3, 3), 30))
    with pytest.raises(ValueError, match="another device"):
        operator().compile()(x=nodes.gather(x), w=w, y=nodes.scatter(y))


def test_a_saved_chain_has_the_same_bits(random, cells, tmp_path):
    operator().save(tmp_path / "operator.json")
    nodes, x, w = tb.IndexMap(cells, 30), random(30), random(50, 3, 3)
    found = [
        kernel(x=nodes.gather(x), w=w, y=nodes.overwrite(np.empty(30)))["y"]
        for kernel in (operator().compile(), tb.load(tmp_path / "operator.json"))
    ]
    assert np.array_equal(*found)


def test_the_samples_that_rust_saved_open():
    assert len(SAMPLES) >= 9
    for path in SAMPLES:
        assert "machine code" in str(tb.load(path)) or "interpreted" in str(tb.load(path))


def test_a_damaged_file_is_refused(tmp_path):
    operator().save(path := tmp_path / "operator.json")
    text = path.read_text()
    for damaged, message in [(text[:-9], "saved chain"), (text.replace("0.9", "0.8"), "damaged"), ("", "saved chain")]:
        path.write_text(damaged)
        with pytest.raises(ValueError, match=message):
            tb.load(path)
    with pytest.raises(ValueError, match="too large"):
        tb.load("/dev/zero")


def test_nvrtc_is_found_with_no_settings():
    assert "TEAMBLAS_NVRTC" not in os.environ
    assert operator().check_cuda("H100").spilled_bytes == 0

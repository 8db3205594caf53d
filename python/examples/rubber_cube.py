"""Stretches a rubber cube with FElupe, whose material is an energy that teamblas differentiates.

    python examples/rubber_cube.py [--cells N]

It solves the same problem with FElupe's own automatic derivatives and with its hand-written ones, checks that the
answers agree, and prints the time that each spends on the material. It needs the packages felupe and tensortrax.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import felupe as fem
import numpy as np
import tensortrax.math as tm

import teamblas as tb

MU, LAMBDA = 1.0, 4.0


def energy(f: tb.Item) -> Any:
    """Gives the energy of a Neo-Hookean solid at one point, from its deformation gradient."""
    j = np.linalg.det(f)
    tb.require(j > 0, "the cell is inverted")
    return MU / 2 * (np.sum(f * f) - 3) - MU * np.log(j) + LAMBDA / 2 * np.log(j) ** 2


stress = tb.kernel(2)(tb.gradient(energy))
elasticity = tb.kernel(2)(tb.jacobian(tb.gradient(energy)))


def our_material() -> Any:
    # FElupe's arrays have the shape (3, 3, points, cells).
    return fem.Material(
        stress=lambda x: [stress(x[0], axes="first"), x[-1]], elasticity=lambda x: [elasticity(x[0], axes="first")]
    )


def energy_for_felupe(c: Any) -> Any:
    """Gives the same energy from the right Cauchy-Green tensor."""
    log_j = tm.log(tm.linalg.det(c)) / 2
    return MU / 2 * (tm.trace(c) - 3) - MU * log_j + LAMBDA / 2 * log_j**2


class Timed:
    """A material that adds up the time of its calls."""

    def __init__(self, material: Any) -> None:
        self.x, self.seconds = material.x, 0.0
        self.gradient, self.hessian = self._timed(material.gradient), self._timed(material.hessian)

    def _timed(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def timed(x: Any) -> Any:
            start = time.perf_counter()
            result = function(x)
            self.seconds += time.perf_counter() - start
            return result

        return timed


def solve(material: Any, cells: int) -> tuple[Any, float, float]:
    """Gives the displacements, the seconds in the material, and the seconds in all."""
    region = fem.RegionHexahedron(fem.Cube(n=cells + 1))
    field, timed = fem.FieldContainer([fem.Field(region, dim=3)]), Timed(material)
    start = time.perf_counter()
    boundaries = fem.dof.uniaxial(field, clamped=True, move=0.5, return_loadcase=False)
    step = fem.Step([fem.SolidBody(timed, field)], boundaries=boundaries)
    fem.Job([step]).evaluate(verbose=False, tol=1e-10)
    return field[0].values, timed.seconds, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cells", type=int, default=12, choices=range(1, 101), metavar="N", help="along a side")
    cells = parser.parse_args().cells

    ours, seconds, whole = solve(our_material(), cells)
    print(f"teamblas: {seconds:.3f} s in the material, compiling included, of {whole:.2f} s")
    for name, material in {
        "FElupe's automatic derivatives": fem.Hyperelastic(energy_for_felupe),
        "FElupe's hand-written ones": fem.NeoHookeCompressible(mu=MU, lmbda=LAMBDA),
    }.items():
        theirs, their_seconds, whole = solve(material, cells)
        np.testing.assert_allclose(ours, theirs, 0, 1e-10)
        print(
            f"{name}: {their_seconds:.3f} s of {whole:.2f} s, so teamblas saves {their_seconds - seconds:.3f} s; "
            f"the displacements differ by {np.abs(ours - theirs).max():.0e}"
        )


if __name__ == "__main__":
    main()

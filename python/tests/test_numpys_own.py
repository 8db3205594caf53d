"""NumPy's own tests of `numpy.linalg` and `numpy.matmul`, from the installed NumPy, with our functions in place."""

import numpy as np
import pytest
from numpy._core.tests import test_multiarray
from numpy.linalg.tests import test_deprecations, test_linalg

from teamblas import linalg

REPLACED = "solve inv det slogdet cholesky qr eigh eigvalsh svd svdvals matmul".split()


@pytest.fixture(autouse=True)
def ours_in_place(monkeypatch):
    for name in REPLACED:
        monkeypatch.setattr(np.linalg, name, getattr(linalg, name))
    assert test_linalg.linalg.solve is linalg.solve


for name in "Solve Inv Det Cholesky QR Eigh EighCases Eigvalsh EigvalshCases SVD SVDHermitian".split():
    globals()[f"Test{name}"] = getattr(test_linalg, f"Test{name}")

test_byteorder_check = test_linalg.test_byteorder_check
test_generalized_raise_multiloop = test_linalg.test_generalized_raise_multiloop
test_unsupported_commontype = test_linalg.test_unsupported_commontype
test_matmul = test_linalg.test_matmul
test_qr_mode_full_future_warning = test_deprecations.test_qr_mode_full_future_warning


class TestMatmul(test_multiarray.TestMatmul):
    matmul = staticmethod(linalg.matmul)

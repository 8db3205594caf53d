#!/usr/bin/env bash
# Installs the Python package in a new environment outside the repository, and runs its lints, type checks and tests there.
# It needs Python 3.11 or later. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh
package=$PWD/python
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/python")
export CARGO_TARGET_DIR
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/environment"
PATH=$work/environment/bin:$PATH
pip install --quiet --disable-pip-version-check --requirement python/requirements-test.txt "${package}[cuda13]"

cd "$package"
cargo fmt --check
cargo clippy --locked -- --deny warnings
ruff format --check --quiet
ruff check --quiet
mypy

cd "$work"
python -m mypy.stubtest teamblas._native --mypy-config-file "$package/pyproject.toml"
# PyTorch and CuPy are large, so they are installed only where there is a GPU. Elsewhere their tests are reported as skipped.
required=jax,felupe,${TEAMBLAS_REQUIRE:-}
if has_gpu; then
  pip install --quiet --disable-pip-version-check torch cupy-cuda13x 'jax[cuda13]'
  required+=,gpu,torch
fi
env --unset TEAMBLAS_NVRTC TEAMBLAS_REQUIRE="$required" pytest --quiet "$package/tests" "$@"

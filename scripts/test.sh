#!/usr/bin/env bash
# Runs every test that this machine can, after fetching Netlib's libraries and NVRTC if they are missing.
# Arguments go to `cargo test`. With TEAMBLAS_REQUIRE=all, a missing GPU, MPI or instruction set fails.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh

blas=$(debian_library blas/libblas.so.3 libblas3)
lapack=$(debian_library lapack/liblapack.so.3 liblapack3)
export NETLIB_DIR=${blas%/blas/*}:${lapack%/lapack/*}
provide_fortran_runtime
provide_nvrtc
export TEAMBLAS_REQUIRE=netlib,${TEAMBLAS_REQUIRE:-}

features=suite,capi,faer,nalgebra,ndarray
unit_tests=(--lib --bins --example poisson --example matrix_free --example condense --example elasticity)
unit_tests+=(--example hyperelastic --example plasticity --example euler)
if command -v mpirun >/dev/null || [[ $TEAMBLAS_REQUIRE =~ mpi|all ]]; then
  features+=,mpi
  unit_tests+=(--test halo --example schwarz --example ranks)
else
  echo 'SKIPPED the tests that need MPI'
fi
cargo test --features "$features" "$@"

# The unit tests that plain `cargo test` ignores are named for what they need.
wanted=(nvrtc_)
if has_gpu; then
  wanted+=(gpu_)
else
  echo 'SKIPPED the unit tests that need a GPU'
fi
cargo test --features "$features" "$@" "${unit_tests[@]}" -- --ignored "${wanted[@]}"

#!/usr/bin/env bash
# Times teamblas against its peers, after fetching those that are missing. Try --help.
# It times products, unless the first argument is `solvers`.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh

OPENBLAS=${OPENBLAS:-$(debian_library openblas-serial/libopenblas.so.0 libopenblas0-serial)}
export OPENBLAS OPENBLAS_NUM_THREADS=1
provide_fortran_runtime
# Debian's OpenBLAS takes a processor newer than itself for a very old one.
if [[ " $* " == *" --avx2 "* ]]; then
  export OPENBLAS_CORETYPE=Haswell LIBXSMM_TARGET=hsw
elif grep -q avx512f /proc/cpuinfo; then
  export OPENBLAS_CORETYPE=${OPENBLAS_CORETYPE:-SkylakeX}
fi

if [ "${1:-}" = solvers ]; then
  exec cargo bench --bench solvers -- "${@:2}"
fi

# Debian's LIBXSMM is static only.
export LIBXSMM=${LIBXSMM:-$tools/libxsmm.so}
if [ ! -e "$LIBXSMM" ]; then
  archive=$(debian_file usr/lib/libxsmm.a libxsmm-dev)
  mkdir -p "$tools"
  cc -shared -o "$LIBXSMM" -Wl,--whole-archive "$archive" -Wl,--no-whole-archive \
    "${archive%.a}noblas.a" -lm -lpthread -ldl
fi

cargo bench --bench compare -- "$@"

#!/usr/bin/env bash
# Builds libteamblas.so, and runs the C and Fortran examples and the C test against it. It needs cc and gfortran.
# With --release it builds the library that users get.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh

cargo rustc --locked --lib --features capi --crate-type cdylib "$@"
library=$(realpath "${CARGO_TARGET_DIR:-target}/$([[ " $* " == *" --release "* ]] && echo release || echo debug)")
blas=$(debian_library blas/libblas.so.3 libblas3)
lapack=$(debian_library lapack/liblapack.so.3 liblapack3)
export LD_LIBRARY_PATH=$library:${blas%/*}:${lapack%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

flags=(-O1 -Wall -Wextra -pedantic -Werror -I include -L "$library")
cc -std=c99 "${flags[@]}" examples/c/solve.c -lteamblas -lm -o "$library/solve-c"
gfortran -std=f2018 "${flags[@]}" examples/fortran/products.f90 -lteamblas -o "$library/products-fortran"
cc -std=c99 "${flags[@]}" tests/c/conformance.c -lteamblas "$blas" "$lapack" -lm -ldl -o "$library/conformance"
c++ "${flags[@]}" -fsyntax-only -x c++ include/teamblas.h

"$library/solve-c"
"$library/products-fortran"
"$library/conformance"
if has_gpu; then
  "$library/conformance" cuda
else
  echo 'SKIPPED the C test on a GPU'
fi

#!/usr/bin/env bash
# Builds libteamblas.so, and runs the C and Fortran tests against it. It needs cc, c++ and gfortran.
# The library is not optimised, since its tests are small. With --release it is the one that users get.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh

cargo rustc --locked --lib --features capi --crate-type cdylib --config profile.dev.opt-level=0 "$@"
library=$(realpath "${CARGO_TARGET_DIR:-target}/$([[ " $* " == *" --release "* ]] && echo release || echo debug)")
blas=$(debian_library blas/libblas.so.3 libblas3)
lapack=$(debian_library lapack/liblapack.so.3 liblapack3)
export LD_LIBRARY_PATH=$library:${blas%/*}:${lapack%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

flags=(-O1 -Wall -Wextra -pedantic -Werror -I include -L "$library")
cc -std=c99 "${flags[@]}" tests/c/conformance.c -lteamblas "$blas" "$lapack" -lm -ldl -o "$library/conformance"
c++ "${flags[@]}" -fsyntax-only -x c++ include/teamblas.h
gfortran -std=f2018 -fcheck=all "${flags[@]}" -J "$library" include/teamblas.f90 tests/fortran/module.f90 -lteamblas \
  -o "$library/module"

# The library exports just what the header declares, and the C test calls all of that.
names() {
  grep --only-matching '\bteamblas_\w*' | sort --unique
}
declared=$(grep --only-matching '\bteamblas_\w*(' include/teamblas.h | names)
diff <(echo "$declared") <(nm --dynamic --defined-only "$library/libteamblas.so" | names)
diff <(echo "$declared") <(nm --undefined-only "$library/conformance" | names)

"$library/module"
"$library/conformance"
if has_gpu; then
  "$library/conformance" cuda
else
  echo 'SKIPPED the C test on a GPU'
fi

#!/usr/bin/env bash
# Installs to a temporary prefix, and builds and runs the C and Fortran examples outside this folder, through pkg-config and
# through CMake. It needs cargo-c, CMake, pkg-config, cc and gfortran.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

# cargo-c has a Cargo of its own, which would make this one build everything again if they shared a folder.
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/installed CARGO_PROFILE_DEV_OPT_LEVEL=0 scripts/install.sh "$work/prefix" --debug
cargo run --locked --all-features --example hyperelastic -- --backend cpu --pull 0.1 --save "$work/body"
cp -r examples "$work"
cd "$work"
unset LD_LIBRARY_PATH
readelf --dynamic prefix/lib/libteamblas.so | grep --fixed-strings 'soname: [libteamblas.so.0]'

run_examples() {
  "$1/solve"
  "$1/products"
  "$1/forces" body
  if has_gpu; then "$1/forces" body cuda; fi
}

export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs teamblas) -Wl,-rpath,$(pkg-config --variable=libdir teamblas)"
flags+=(-Wall -Wextra -pedantic -Werror)
cc -std=c99 examples/c/solve.c "${flags[@]}" -lm -o solve
gfortran -c "$(pkg-config --variable=includedir teamblas)/teamblas.f90"
for name in products forces; do
  gfortran -std=f2018 "examples/fortran/$name.f90" teamblas.o "${flags[@]}" -o "$name"
done
run_examples .
rm teamblas.mod

cmake -S examples -B build -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build build
run_examples build
build/solve_static
has_gpu || echo 'SKIPPED the Fortran example on a GPU'

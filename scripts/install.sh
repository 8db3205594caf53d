#!/usr/bin/env bash
# Installs the C and Fortran interface: the libraries, the header, the module's source, and the files for pkg-config and CMake.
#
# Usage: scripts/install.sh PREFIX [OPTION...]
#
# It needs cargo-c, to whose `cargo cinstall` it passes the options: --no-default-features leaves out CUDA, and
# --destdir stages a package.
set -euo pipefail

if (($# == 0)) || [[ $1 == -* || -z $1 ]]; then
  echo "Usage: $0 PREFIX [OPTION...]" >&2
  exit 2
fi
prefix=$(realpath --canonicalize-missing "$1")
cd "$(dirname "$0")/.."

if ! cargo cinstall --version >/dev/null 2>&1; then
  echo "$0: cargo-c is missing; install your package manager's, or run: cargo install --locked cargo-c" >&2
  exit 1
fi
cargo cinstall --locked --prefix "$prefix" --libdir "$prefix/lib" "${@:2}"

#!/usr/bin/env bash
# Packages the crate, and runs the quickstart in a new project: from that package, and from this repository's last
# commit by its git URL. Arguments go to `cargo package`.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/packaged")
export CARGO_TARGET_DIR
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

# Building the new project is the verification.
cargo package --locked --no-verify "$@"
tar --extract --file "$CARGO_TARGET_DIR"/package/teamblas-*.crate --directory "$work" --touch
diff --recursive kernels-cuda "$work"/teamblas-*/kernels-cuda

quickstart() {
  cargo new --quiet --vcs none "$work/$1"
  cp examples/quickstart.rs "$work/$1/src/main.rs"
  (cd "$work/$1" && cargo add --quiet teamblas "${@:2}" && CARGO_PROFILE_DEV_DEBUG=false cargo run --quiet)
}
quickstart from-package --path "$work"/teamblas-*
quickstart from-git --git "file://$root"

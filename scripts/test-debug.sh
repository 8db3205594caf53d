#!/usr/bin/env bash
# Runs the solvers as a user's debug build has them, with no optimisation, on a quarter of the stack that Rust gives a thread.
# Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

conformance=(cargo test --config profile.dev.opt-level=0 --test conformance "$@")
# It is built first, since the compiler would take the small stack too.
"${conformance[@]}" --no-run

# `c64` has the largest frames. Eigenvalues and singular values do not recurse, and would take most of the time.
# With one thread the tests would run on the main one, whose stack this variable does not set.
RUST_MIN_STACK=$((512 * 1024)) "${conformance[@]}" -- \
  _is_right_at_each_size --skip={f32,f64,c32,reference,cuda,eigh,svd} --test-threads 2

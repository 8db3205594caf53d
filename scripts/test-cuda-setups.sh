#!/usr/bin/env bash
# Checks the build beside other CUDA toolkits and other users of cudarc, and the kernels under the oldest NVRTC. It
# needs no GPU and no toolkit. tests/cuda_setups covers other drivers.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/fetch.sh
root=$PWD
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

# Runs cargo with an nvcc of this version on the PATH. A new CUDA_HOME makes cudarc's build script run again.
cargo_beside() {
  local toolkit=$work/cuda-$1
  mkdir -p "$toolkit"
  printf '#!/bin/sh\nprintf "nvcc\\nCopyright\\nBuilt\\nCuda compilation tools, release %s, V%s.0\\n"\n' "$1" "$1" >"$toolkit/nvcc"
  chmod +x "$toolkit/nvcc"
  PATH=$toolkit:$PATH CUDA_HOME=$toolkit CARGO_TARGET_DIR=$root/target/setups cargo "${@:2}" --quiet
}

# Checks an application outside this folder, beside that nvcc. It shares a stream, and asks cudarc for these features.
check_application() {
  mkdir -p "$work/application/src"
  cp Cargo.lock "$work/application"
  cat >"$work/application/Cargo.toml" <<EOF
[package]
name = "application"
edition = "2024"

[dependencies]
teamblas = { path = "$root" }
cudarc = { version = "0.19", default-features = false, features = [$2] }
EOF
  cat >"$work/application/src/main.rs" <<EOF
fn main() {
    let stream = cudarc::driver::CudaContext::new(0).unwrap().default_stream();
    teamblas::Cuda::on_stream(&stream, Default::default()).unwrap();
}
EOF
  (cd "$work/application" && cargo_beside "$1" check)
  echo "an application with cudarc's features [$2] builds beside nvcc $1"
}

for version in 13.5 10.1; do
  cargo_beside "$version" check --locked --package cudarc
  echo "this folder's cudarc builds beside nvcc $version"
done
# The oldest bindings that cudarc has, which it takes from nvcc.
check_application 11.4 ''
check_application 11.2 '"cuda-12080", "dynamic-linking"'
CUDARC_CUDA_VERSION=13040 check_application 13.5 ''

# NVIDIA's wheels, found by the setting alone. The one for CUDA 13 does not look beside itself for its builtins.
for wheel in nvidia-cuda-nvrtc-cu12==12.0.76 nvidia-cuda-nvrtc==13.0.88; do
  folder=$tools/$wheel
  [ -e "$folder/nvidia" ] || unpack_wheel "$wheel" "$folder"
  env -u LD_LIBRARY_PATH TEAMBLAS_NVRTC="$folder" cargo test --quiet --locked --all-features --lib -- --ignored --exact \
    backend::cuda::gemm::tests::nvrtc_never_makes_a_system_call_of_the_bulk_copy | tee "$work/log"
  grep --quiet ' 1 passed' "$work/log"
done

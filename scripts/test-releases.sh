#!/usr/bin/env bash
# Checks that programs written for a release still work. It takes each release's examples, its tests of the public
# API, and its C and Fortran programs from git history, and builds and runs them against this tree's crate.
#
# Usage: scripts/test-releases.sh RELEASE... [-- FILTER...]
#
# The filters choose among the Rust tests by name. It needs MPI, cc and gfortran. After scripts/test.sh and
# scripts/test-c.sh, neither the crate nor its dependencies are compiled again.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
source scripts/fetch.sh

releases=()
while (($#)) && [ "$1" != -- ]; do
  releases+=("$1")
  shift
done
filters=("${@:2}")

fail() {
  echo "$0: $*" >&2
  exit 1
}
((${#releases[@]})) || fail 'expected at least one release, such as e510c89'

root=$PWD
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
built=$CARGO_TARGET_DIR/debug
blas=$(debian_library blas/libblas.so.3 libblas3)
lapack=$(debian_library lapack/liblapack.so.3 liblapack3)
export NETLIB_DIR=${blas%/blas/*}:${lapack%/lapack/*} TEAMBLAS_REQUIRE=netlib,${TEAMBLAS_REQUIRE:-}
provide_fortran_runtime
provide_nvrtc

# Enters a package that is this one, through links, with the release's files in the folder `release`. Cargo takes
# it for the same package, and so reuses what it has built.
enter_package() {
  local package=$CARGO_TARGET_DIR/releases/$label entry
  git -C "$root" cat-file -e "$release^{commit}" || fail "git history lacks $release; is the clone shallow?"
  rm -rf "$package"
  mkdir -p "$package/release"
  cd "$package"
  git -C "$root" archive "$release" | tar --extract --directory release
  for entry in "$root"/*; do
    [[ ${entry##*/} =~ ^(target|Cargo.toml)$ ]] || ln -s "$entry" .
  done
  cp "$root/Cargo.toml" .
}

# Adds the release's targets of one kind, `test` or `example`, to the manifest, and lists them in `names`. They
# are found as Cargo finds them, and get a prefix that keeps them apart from this tree's.
add_targets() {
  local kind=$1 file name
  names=()
  for file in release/"$kind"s/*.rs release/"$kind"s/*/main.rs; do
    name=$(basename "${file%/main.rs}" .rs)
    names+=("$name")
    printf '\n[[%s]]\nname = "%s"\npath = "%s"\n' "$kind" "$label-$name" "$file"
    # The paragraph that the release's own manifest has for the target may turn its harness off.
    awk -v RS= -v start="[[$kind]]\nname = \"$name\"" 'index($0, start)' release/Cargo.toml | sed -n '/^harness/p'
  done >>Cargo.toml
}

# Whether the source of a target, which is a folder or a file less its `.rs`, has this text.
mentions() {
  grep --recursive --quiet --no-messages --fixed-strings "$1" "$2" "$2.rs"
}

run_tests() {
  local kind=$1 name=$2 skips=() own_release own_name part reason
  local test=(cargo test --locked --all-features "--$kind" "$label-$name" --)
  # Open MPI jobs that start together race to make and remove one folder.
  if mentions 'mod mpirun' "release/${kind}s/$name"; then
    test+=(--test-threads 1)
  fi
  while read -r own_release own_name part reason; do
    if [ "$own_release $own_name" = "$release $name" ]; then
      [ -n "$reason" ] || fail "the exemption of $part gives no reason"
      [[ $("${test[@]}" --list "$part" </dev/null) == *': test'* ]] || fail "the exemption of $part matches no test"
      echo "EXEMPT in $release's $name: $part. $reason"
      skips+=(--skip "$part")
    fi
  done <"$root/scripts/release-exemptions.txt"
  "${test[@]}" "${skips[@]}" "${filters[@]}"
  if has_gpu; then
    "${test[@]}" "${skips[@]}" --ignored gpu_
  fi
}

run_rust() {
  local name
  add_targets test
  local tests=("${names[@]}")
  add_targets example
  local examples=("${names[@]}") tested_examples=()
  for name in "${examples[@]}"; do
    if mentions '#[test]' "release/examples/$name"; then
      tested_examples+=("$name")
    fi
  done
  cargo test --locked --all-features --no-run "${tests[@]/#/--test=$label-}" "${tested_examples[@]/#/--example=$label-}"
  cargo build --locked --all-features "${examples[@]/#/--example=$label-}"

  for name in "${tests[@]}"; do
    run_tests test "$name"
  done
  for name in "${tested_examples[@]}"; do
    run_tests example "$name"
  done
  for name in "${examples[@]}"; do
    if [[ $name == *cuda* ]] && ! has_gpu; then
      echo "SKIPPED $release's example $name, which needs a GPU"
    else
      echo "Running $release's example $name"
      "$built/examples/$label-$name"
    fi
  done
}

run_c_and_fortran() (
  export LD_LIBRARY_PATH=$built:${blas%/*}:${lapack%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  shopt -s globstar
  flags=(-O1 -I release/include -L "$built" -o program)
  programs=(release/{examples,tests}/**/*.{c,f90})
  ((${#programs[@]})) || fail "found no C or Fortran program in $release"
  for file in "${programs[@]}"; do
    echo "Running $release's ${file#release/}"
    case $file in
      *.c) cc -std=c99 "${flags[@]}" "$file" -lteamblas "$blas" "$lapack" -lm -ldl ;;
      *) gfortran -std=f2018 "${flags[@]}" "$file" -lteamblas ;;
    esac
    ./program
    if [[ $file == release/tests/* ]] && has_gpu; then
      ./program cuda
    fi
  done
)

cargo rustc --locked --lib --features capi --crate-type cdylib --config profile.dev.opt-level=0
for release in "${releases[@]}"; do
  label=release-${release//[^a-zA-Z0-9]/_}
  enter_package
  run_c_and_fortran
  run_rust
  has_gpu || echo "SKIPPED the tests of $release that need a GPU"
done

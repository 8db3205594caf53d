# shellcheck shell=bash
# Sourced by the other scripts, from the project's root. It finds or fetches what they need on Debian
# or Ubuntu. Whatever is fetched goes in target/tools, so nothing here needs root.

tools=$PWD/target/tools

# Prints the path of a file, given from the root, out of the system or else out of these packages.
debian_file() {
  local file=$1
  shift
  if [ -e "/$file" ]; then
    echo "/$file"
    return
  fi
  if [ ! -e "$tools/$file" ]; then
    local apt=(-qq -o "Dir::State::Lists=$tools/lists" -o "Dir::Cache=$tools/cache" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$tools/lists/partial" "$tools/cache"
    (cd "$tools" && apt-get "${apt[@]}" update && apt-get "${apt[@]}" download "$@") >&2 || return
    for package in "$@"; do
      dpkg-deb --extract "$tools/$package"_*.deb "$tools" || return
    done
  fi
  echo "$tools/$file"
}

# The same for a file in the folder of this architecture's libraries.
debian_library() {
  debian_file "usr/lib/$(uname -m)-linux-gnu/$1" "${@:2}"
}

# Puts the library that LAPACK and OpenBLAS link with on the loader's path.
provide_fortran_runtime() {
  local library
  library=$(debian_library libgfortran.so.5 libgfortran5)
  if [[ $library == "$tools"/* ]]; then
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${library%/*}
  fi
}

# Unpacks the wheel of one of NVIDIA's packages into a folder.
unpack_wheel() {
  local pip=(-m pip)
  if ! python3 -m pip --version >/dev/null 2>&1; then
    pip=("$(dirname "$(debian_file usr/lib/python3/dist-packages/pip/__main__.py python3-pip)")")
  fi
  python3 "${pip[@]}" download --quiet --no-deps --dest "$2" "$1"
  python3 -m zipfile --extract "$2"/nvidia_*.whl "$2"
}

# Puts NVRTC on the loader's path, from NVIDIA's wheel unless the system has it.
provide_nvrtc() {
  if /sbin/ldconfig -p | grep 'libnvrtc\.so' >/dev/null; then
    return
  fi
  local folder=$tools/nvidia/cu13/lib
  if [ ! -e "$folder/libnvrtc.so.13" ]; then
    unpack_wheel nvidia-cuda-nvrtc==13.0.88 "$tools"
  fi
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
}

# Whether the tests that need a GPU are to run.
has_gpu() {
  [[ ${TEAMBLAS_REQUIRE:-} =~ gpu|all ]] || nvidia-smi -L >/dev/null 2>&1
}

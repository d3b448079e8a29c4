# shellcheck shell=sh
# What the package tests share. Each runs in a new folder outside the checkout.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# pack GENERATOR: leaves the package in the current folder.
pack() {
  "$CPACK" --config "$BUILD_DIR/CPackConfig.cmake" -G "$1" -B "$work"
}

# run_main_job PROGRAM: it must say what the program in the build folder says, from its built-ins alone.
run_main_job() {
  "$1" --config b200.toml --workload attn.toml --json --trace timeline.json --html report.html > packaged.json
  "$BUILD_DIR/gpusim" --config b200.toml --workload attn.toml --json > built.json
  grep -q makespan_us packaged.json
  cmp packaged.json built.json
  grep -q traceEvents timeline.json
  test -s report.html
}

# build_outside_project FOLDER CMAKE_OPTION...: builds it unoptimised, which is quickest, and runs it.
build_outside_project() {
  folder=$1
  shift
  "$CMAKE" -S "$SOURCE_DIR/tests/package/outside" -B "$folder" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 "$@"
  "$CMAKE" --build "$folder" --target outside --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"
  "$folder/outside"
}

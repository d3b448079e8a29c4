#!/bin/sh
# Another project finds the installed library, even after the installation has been moved.
. "$SOURCE_DIR/tests/package/common.sh"

"$CMAKE" --install "$BUILD_DIR" --prefix "$work/first"
mv first prefix
run_main_job prefix/bin/gpusim
build_outside_project outside -DCMAKE_PREFIX_PATH="$work/prefix"

#!/bin/sh
# The .deb names the libraries that it needs, and its program runs the main job.
. "$SOURCE_DIR/tests/package/common.sh"

pack DEB
dpkg-deb --field gpusim_*.deb Depends | grep libsqlite3
dpkg-deb --extract gpusim_*.deb unpacked
test -f unpacked/usr/include/gpusim/simulate.hpp
run_main_job unpacked/usr/bin/gpusim

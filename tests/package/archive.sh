#!/bin/sh
# The .tar.gz runs the main job wherever it is unpacked.
. "$SOURCE_DIR/tests/package/common.sh"

pack TGZ
mkdir unpacked
tar -xzf gpusim-*.tar.gz -C unpacked --strip-components=1
run_main_job unpacked/bin/gpusim

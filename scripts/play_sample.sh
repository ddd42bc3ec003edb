#!/bin/sh
# Packs the sample project and plays it: `demo` once, `dev` with every save shown as it is made.
# SCENE picks a scene, and PLAY_OPTIONS adds to ncplay's.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/build/bin:$PATH
pack=sample_project/build/sample.ncpak

play() {
    # shellcheck disable=SC2086 # the options are separate words
    ncplay "$pack" --config sample_project/config.ini ${SCENE:+--scene "$SCENE"} "$@" ${PLAY_OPTIONS:-}
}

ncbuild build sample_project
if [ "$1" = dev ]; then
    ncbuild watch sample_project &
    trap 'kill $! 2>/dev/null; wait' EXIT
    trap 'exit 130' INT TERM
    play --watch
elif [ -n "${DISPLAY:-}" ]; then
    play
else
    SCENE=${SCENE:-gallery}
    play --headless --frames 420 --set graphics.every_frame=false --screenshot build/demo.png
    echo "There is no display, so the picture is in $PWD/build/demo.png"
fi

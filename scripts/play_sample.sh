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

# With no GPU, Vulkan runs on the processor, where these would cost most of the frame.
play_in_window() {
    if [ -e /dev/dri ] || [ -e /dev/nvidia0 ]; then
        play "$@"
    else
        play --set graphics.msaa=1 --set graphics.shadow_size=1024 --size 960x540 "$@"
    fi
}

ncbuild build sample_project
if [ "$1" = dev ]; then
    ncbuild watch sample_project &
    trap 'kill $! 2>/dev/null || true; wait' EXIT
    trap 'exit 130' INT TERM
    play_in_window --watch
elif [ -n "${DISPLAY:-}" ]; then
    play_in_window
else
    SCENE=${SCENE:-gallery}
    play --headless --frames 420 --set graphics.every_frame=false --screenshot build/demo.png
    echo "There is no display, so the picture is in $PWD/build/demo.png"
fi

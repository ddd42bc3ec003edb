#!/bin/sh
# Installs the Debian packages that the named groups lack, saying which. NO_INSTALL=1 only lists them.
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make pkg-config glslang-tools fonts-dejavu-core libassimp-dev libmeshoptimizer-dev \
        libstb-dev libqhull-dev libcjson-dev libdeflate-dev libinih-dev libutf8proc-dev libzstd-dev libxxhash-dev \
        libcglm-dev libvulkan-dev libglfw3-dev liblua5.4-dev libode-dev libopenal-dev libcurl4-openssl-dev libwebp-dev \
        libtiff-dev libtinyexr-dev libsndfile1-dev ;;
    run) echo mesa-vulkan-drivers libxi6 ;; # GLFW loads the second for a captured pointer's raw motion
    test) echo libcmocka-dev python3-pytest python3-pytest-xdist python3-jsonschema python3-numpy python3-pil g++ git git-lfs \
        vulkan-validationlayers xvfb xdotool assimp-testmodels nginx-light strace neovim cmake ninja-build curl jq python3-yaml \
        time ;;
    blender) echo blender python3-numpy npm ;;
    lint) echo clang-format clang-tidy python3-flake8 lua-check shellcheck libcmocka-dev ;;
    bench) echo astcenc blender gltfpack godot3-runner godot3-server jq time lua5.4 zstd ;;
    fuzz) echo clang libclang-rt-14-dev ;;
    newer) echo weston ;;
    slurm) echo slurmctld slurmd slurm-client munge ;;
    mingw) echo gcc-mingw-w64-x86-64-posix ;;
    windows) echo g++-mingw-w64-x86-64-posix libz-mingw-w64-dev libutfcpp-dev dpkg-dev cmake ninja-build zip ;;
    wine) echo wine wine64 ;;
    deb) echo dpkg-dev ;;
    *) echo "packages.sh: no group is named '$1'" >&2 && exit 2 ;;
    esac
}

wanted=
for group in "$@"; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Make sure that the equivalents of these packages are installed:$wanted" >&2
    exit 0
fi

# A package that provides another stands for it: the Node.js of its own makers holds npm, and conflicts with Debian's.
installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides}\n' | sed -n 's/^installed //p' |
    tr ' ,' '\n')
missing=
for package in $wanted; do
    echo "$installed" | grep -qxF "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "${NO_INSTALL:-0}" != 0 ]; then
    echo "These packages are missing:$missing" >&2
    exit 1
fi

echo "Installing:$missing" >&2
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing

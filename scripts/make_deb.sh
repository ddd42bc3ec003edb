#!/bin/sh
# Wraps an installed tree as a Debian package: make_deb.sh TREE VERSION OUTPUT_FOLDER
set -eu
tree=$(realpath "$1") version=$2 output=$3
architecture=$(dpkg --print-architecture)

strip --strip-unneeded "$tree"/usr/bin/*
gzip -9n "$tree"/usr/share/man/man1/*
mv "$tree/usr/share/doc/nckit/LICENSE" "$tree/usr/share/doc/nckit/copyright"

# dpkg-shlibdeps insists on running in a source package.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/debian"
touch "$scratch/debian/control"
libraries=$(cd "$scratch" && dpkg-shlibdeps -O "$tree"/usr/bin/* | sed 's/^shlibs:Depends=//')

mkdir "$tree/DEBIAN"
cat >"$tree/DEBIAN/control" <<CONTROL
Package: nckit
Version: $version
Architecture: $architecture
Maintainer: The nckit authors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: $libraries, libassimp5, libwebp7, libtiff6, libtinyexr1d, libsndfile1,
 libode8, libopenal1, libvulkan1, libxi6, mesa-vulkan-drivers | vulkan-icd
Recommends: git, libcurl4
Suggests: vulkan-validationlayers, pkg-config, libmeshoptimizer-dev, libzstd-dev, libxxhash-dev, libutf8proc-dev,
 libstb-dev, liblua5.4-dev, libglfw3-dev, libode-dev, libopenal-dev, libinih-dev
Description: asset and scene toolchain for games, with a Vulkan player
 ncbuild cooks models, textures and scenes into one pack; scenec checks and
 edits JSON scenes; prefabdiff diffs and merges them; ncplay plays a pack.
CONTROL
dpkg-deb --root-owner-group --build "$tree" "$output/nckit_${version}_$architecture.deb"

#!/bin/sh
# Builds a Debian package of the files as they are now, and prints its path.
#
# Usage: scripts/package.sh [FOLDER]    where to leave it; build/ by default
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
folder=${1:-$root/build}
command -v apt-get >/dev/null || { echo "A Debian package can be built only on Debian, Ubuntu or their kin." >&2 && exit 2; }
"$root/scripts/setup.sh" package >&2
mkdir -p "$folder"
folder=$(cd "$folder" && pwd) # apt takes a relative path for the name of a package

# Debian's tools want debian/ at the top of the source, and write their results above it.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir "$work/iflame"
tar -c -C "$root" --exclude=node_modules CHANGELOG.md CONTRIBUTING.md LICENSE README.md meson.build meson_options.txt \
    docs examples post runtime scripts symbolizer tests wrapper | tar -x -C "$work/iflame"
(
    cd "$work/iflame"
    cp -r scripts/debian debian
    cp LICENSE debian/copyright
    cat >debian/changelog <<END
iflame ($(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
    DEB_BUILD_OPTIONS="terse ${DEB_BUILD_OPTIONS:-}" dpkg-buildpackage --build=binary --no-sign >&2
)
for package in "$work"/iflame_*.deb; do
    mv "$package" "$folder"
    echo "$folder/${package##*/}"
done

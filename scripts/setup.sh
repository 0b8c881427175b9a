#!/bin/sh
# Installs the packages that are missing for a job, and says which. It uses apt-get, with sudo where
# needed. Without apt-get it lists what the job needs.
#
# Usage: scripts/setup.sh build|package|test|lint|bench...
set -eu

build='gcc g++ libc6-dev meson ninja-build pkg-config scdoc
    libdw-dev libelf-dev libiberty-dev libjansson-dev libmicrohttpd-dev libxxhash-dev libzstd-dev zlib1g-dev
    libprotobuf-c-dev protobuf-c-compiler libcurl4-openssl-dev'
packaging='build-essential debhelper dpkg-dev'
test='bash-completion zsh patch check curl openssl git bsdutils btrfs-progs procps strace dwz duktape-dev libseccomp-dev libtcc-dev
    clang clang-19 libclang-rt-14-dev libclang-rt-19-dev libomp-dev llvm-14-linker-tools llvm-19-linker-tools
    llvm-14-dev llvm-19-dev lld lld-19 mold mpich libmpich-dev openmpi-bin libopenmpi-dev musl-tools gfortran
    make cmake autoconf automake libtool ccache googletest nlohmann-json3-dev python3-dev
    gcc-12-offload-nvptx gcc-12-plugin-dev-aarch64-linux-gnu
    gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross gcc-i686-linux-gnu libc6-dev-i386-cross
    jq linux-perf libjemalloc2 valgrind protobuf-compiler golang-github-google-pprof-dev libdevel-nytprof-perl
    qemu-user chromium-headless-shell firefox-esr libxml2-utils fonts-dejavu-core'
lint='check clang clang-format clang-tidy duktape-dev git jq libmpich-dev libseccomp-dev libstb-dev libtcc-dev
    llvm-dev nlohmann-json3-dev shellcheck'
bench='binutils clang duktape-dev gfortran make heaptrack jq libclang-rt-dev libdevel-nytprof-perl libstb-dev linux-perf llvm-dev
    nlohmann-json3-dev time uftrace valgrind'
# Any Node 18 or later will do, and Debian's packages conflict with other sources' builds.
command -v npm >/dev/null || test="$test nodejs npm"

# The major version of a default compiler, if it is one of the system's packages.
packaged_version() {
    [ -x "/usr/bin/$1" ] && "/usr/bin/$1" -dumpversion | cut -d . -f 1
}

# The passes need the headers of the default compilers. A machine without gcc is about to get the one that apt names.
gcc=$(packaged_version gcc || apt-cache depends gcc 2>/dev/null | sed -n 's/.*Depends: gcc-\([0-9]*\)$/\1/p')
clang=$(packaged_version clang || echo 0)
[ "${gcc:=12}" -lt 12 ] || build="$build gcc-$gcc-plugin-dev"
[ "$clang" -lt 14 ] || build="$build llvm-$clang-dev"

wanted=$build
for job; do
    case $job in
    build) ;;
    package) wanted="$wanted $packaging" ;;
    test) wanted="$wanted $packaging $test" ;;
    lint) wanted="$wanted $lint" ;;
    bench) wanted="$wanted $bench" ;;
    *) echo "usage: $0 build|package|test|lint|bench..." >&2 && exit 2 ;;
    esac
done
# shellcheck disable=SC2086 # one package a word
wanted=$(printf '%s\n' $wanted | sort -u)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt-get. Make sure that it has its equivalents of these Debian packages:"
    echo "$wanted" | xargs -n 8 echo '   '
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        exit 2
    fi
    as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one package a word
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

#!/bin/sh
# Installs older C libraries for the tests, from conda-forge into build/glibc-2.28 and build/glibc-2.17. Without
# micromamba on PATH, or on another processor than x86-64, it does nothing and those tests are skipped.
#
# Each folder gets compilers in bin/. They are this machine's own, with options that make programs link with that
# glibc and with a C++ library that fits it, and then run with its loader.
set -eu
build=$(cd "$(dirname "$0")/.." && pwd)/build
if ! command -v micromamba >/dev/null || [ "$(uname -m)" != x86_64 ]; then
    exit 0
fi

# Usage: write_compiler FOLDER NAME [OPTION...]
write_compiler() {
    target=$1/x86_64-conda-linux-gnu
    root=$target/sysroot
    cat >"$1/bin/$2" <<END
#!/bin/sh
loader="-Wl,--dynamic-linker=$root/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$root/lib64:$target/lib:$1/lib,-rpath-link,$1/lib"
case " \$* " in
*" -"[cES]" "* | *" -r "* | *" -static "* | *" -static-pie "*) ;;
*) set -- "\$@" "\$loader" ;;
esac
exec "$(command -v "$2")" --sysroot="$root" -B"$root/usr/lib64" -L"$target/lib" -L"$1/gcc" -L"$1/lib" -L"$root/usr/lib64" ${3:-} "\$@"
END
    chmod +x "$1/bin/$2"
}

# Usage: install_glibc VERSION [PACKAGE...]
install_glibc() {
    version=$1
    home=$build/glibc-$version
    shift
    if [ ! -e "$home/gcc" ]; then
        echo "Installing glibc $version into $home"
        rm -rf "$home"
        micromamba create -q -y -p "$home" --override-channels -c conda-forge "sysroot_linux-64=$version" "$@"
        ln -s "$home"/lib/gcc/x86_64-conda-linux-gnu/* "$home/gcc"
    fi
    mkdir -p "$home/bin"
    headers=$home/gcc/include/c++
    for compiler in gcc clang; do
        write_compiler "$home" "$compiler"
    done
    for compiler in g++ clang++; do
        write_compiler "$home" "$compiler" "-nostdinc++ -isystem \"$headers\" -isystem \"$headers/x86_64-conda-linux-gnu\""
    done
}

install_glibc 2.28 libgcc-devel_linux-64=12 libstdcxx-devel_linux-64=12 libgomp _openmp_mutex
install_glibc 2.17 libgcc-devel_linux-64=12

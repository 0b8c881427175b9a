#!/bin/sh
# Builds the pass for one compiler from the files beside this script, for meson and for iflame-add-compiler.
#
# Usage: build.sh name COMPILER...                 prints a name that no other compiler has, or says what is missing
#        build.sh build FOLDER CXX COMPILER...     builds it in FOLDER with the C++ compiler and flags in CXX
#        build.sh try FOLDER CXX COMPILER...       the same, but a failure is a warning and leaves FOLDER empty
#
# wrapper/passes.h describes the folder.
set -euf
export LC_ALL=C
# If a compiler leads to iflame-cc, that only passes the command on.
export IFLAME_INTERNAL_IN_USE=
kit=$(dirname "$0")

refuse() {
    echo "$*" >&2
    exit 1
}

checksum() {
    sha256sum | cut -c -16
}

inspect_gcc() {
    [ "$major" -ge 12 ] || refuse "$compiler is gcc $version, and the pass needs gcc 12 or later"
    case $target in
    x86_64-*x32 | aarch64-*ilp32) false ;;
    x86_64-* | aarch64-*) ;;
    *) false ;;
    esac || refuse "$compiler builds for $target, and the pass is for x86-64 and aarch64"
    headers=$("$@" -print-file-name=plugin)/include
    package=gcc-$major-plugin-dev
    [ "${target%%-*}" = "$(uname -m)" ] || package=$package-$(echo "$target" | tr _ -)
    [ -f "$headers/gcc-plugin.h" ] || refuse "$compiler lacks its plugin headers;" \
        "install $package (Debian, Ubuntu) or gcc-plugin-devel (Fedora)"
    label=gcc-$major-${target%%-*} exports='plugin_init; plugin_is_GPL_compatible'
}

inspect_llvm() {
    [ "$major" -ge 14 ] || refuse "$compiler is clang $version, and the pass needs clang 14 or later"
    # An llvm-config from elsewhere may belong to another build of the same version.
    for config in "${host%/*}/llvm-config-$major" "${host%/*}/llvm-config" ''; do
        case $("$config" --version 2>/dev/null) in "$version" | "$version"[!0-9]*) break ;; esac
    done
    headers=${config:+$("$config" --includedir)}
    [ -f "$headers/llvm/Pass.h" ] ||
        refuse "$compiler lacks the headers and the llvm-config of LLVM $version;" \
            "install llvm-$major-dev (Debian, Ubuntu), llvm-devel (Fedora) or llvmdev (conda)"
    library=$(ldd "$host" 2>/dev/null | sed -n 's/^[[:space:]]*libLLVM[-.].* => \(.*\) (0x.*/\1/p')
    library=${library:+$(realpath "$library")}
    label=clang-$major exports=llvmGetPassPluginInfo
}

# The host is the program that loads the pass: gcc's cc1, or clang itself.
inspect() {
    compiler=$* library=
    macros=$("$@" -dM -E -xc /dev/null) || refuse "cannot run $compiler as a C compiler"
    case $macros in
    *'#define __clang__ '*) family=llvm version=$("$@" -dumpversion) ;;
    *'#define __GNUC__ '*) family=gcc version=$("$@" -dumpfullversion -dumpversion) ;;
    *) refuse "$compiler is neither gcc nor clang" ;;
    esac
    host=$("$@" -### -E -xc /dev/null 2>&1 | sed -n 's/^ "\([^"]*\)" .*/\1/p; s/^ \([^ "(][^ ]*\) .*/\1/p' | head -n 1)
    [ -f "$host" ] || refuse "$compiler does not say which program it compiles with, as gcc and clang do for -###"
    host=$(realpath "$host") major=${version%%.*} target=$("$@" -dumpmachine)
    "inspect_$family" "$@"
    files=$(stat -c '%s %Y %n' "$host" ${library:+"$library"})
}

# These three use the C++ compiler in their arguments.
compile_gcc() {
    # gcc's headers need gmp.h, which a toolchain with a prefix of its own may have there.
    set -- "$@" -isystem "$headers" -idirafter "${headers%/lib*/gcc*}/include"
    echo '#include <gmp.h>' | "$@" -E -xc++ - >/dev/null 2>&1 ||
        refuse "the plugin headers of $compiler need gmp.h; install libgmp-dev (Debian, Ubuntu), gmp-devel (Fedora)" \
            "or gmp (conda)"
    compile "$@"
}

compile_llvm() {
    [ "$headers" = /usr/include ] || set -- "$@" -isystem "$headers"
    [ "$("$config" --assertion-mode)" = ON ] || set -- "$@" -DNDEBUG
    for flag in $("$config" --cppflags); do
        case $flag in -D*) set -- "$@" "$flag" ;; esac
    done
    compile "$@"
}

compile() {
    "$@" -std=gnu++17 -O1 -fPIC -fno-rtti -fno-exceptions -c "$kit/$family.cpp" -o "$folder/pass.o"
}

# shellcheck disable=SC2086 # $cxx is several words
build() {
    inspect "$@"
    plugin=$folder/iflame_$family.so
    "compile_$family" $cxx
    # The compiler has symbols of the same names as the rest, such as libiberty's.
    echo "{ global: $exports; local: *; };" >"$folder/exports"
    $cxx -shared -o "$plugin" "$folder/pass.o" "$kit/shared.o" -Xlinker --version-script="$folder/exports"
    rm "$folder/pass.o" "$folder/exports"

    [ $family = gcc ] || set -- "$@" -fpass-plugin="$plugin"
    LD_BIND_NOW=1 "$@" -fplugin="$plugin" -S -xc /dev/null -o - >/dev/null || refuse "$compiler cannot load the pass"
    printf '%s\n' $family "$(cat "$kit/$family.stamp")" "$(checksum <"$plugin")" "$target" "$files" >"$folder/fits"
}

job=$1
shift
if [ "$job" = name ]; then
    inspect "$@"
    echo "$label-$(echo "$files" | checksum | cut -c -8)"
    exit
fi

folder=$1 cxx=$2
shift 2
rm -rf "$folder"
mkdir -p "$folder"
if [ "$job" = build ]; then
    build "$@"
elif ! sh "$0" build "$folder" "$cxx" "$@"; then
    echo "warning: cannot build the pass for $*, so its programs will use the slow hooks" >&2
    rm -rf "$folder"
    mkdir "$folder"
fi

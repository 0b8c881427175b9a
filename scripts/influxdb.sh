#!/bin/sh
# Runs a private InfluxDB 1.x for the tests and the example. All its listeners are on loopback, it reports to
# no one, and its data stays in FOLDER.
#
# Debian's package would start a service on every interface, so it is only unpacked, into build/influxdb. An
# influxd on PATH is used instead.
#
# Usage: scripts/influxdb.sh fetch
#        scripts/influxdb.sh run FOLDER [PORT]    becomes the server; logs to FOLDER/log
#        scripts/influxdb.sh port FOLDER PID      waits until it listens, and prints its port
#
# Without PORT the kernel chooses one. DATA_SETTINGS, HTTP_SETTINGS and QUERY_SETTINGS add lines to the
# sections [data], [http] and [coordinator].
set -eu
home=$(cd "$(dirname "$0")/.." && pwd)/build/influxdb
PATH=$PATH:$home

fetch() {
    if command -v influxd >/dev/null; then
        return
    fi
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. Put InfluxDB 1.x's influxd on PATH." >&2
        exit 2
    fi
    echo "Unpacking influxdb into $home"
    mkdir -p "$home"
    package=$(mktemp -d "$home/package.XXXXXX")
    trap 'rm -rf "$package"' EXIT
    cd "$package"
    # Package lists of its own need no root, and a fresh container has none.
    mkdir -p lists/partial
    set -- -qq -o APT::Sandbox::User="$(id -un)"
    if ! apt-get "$@" download influxdb 2>/dev/null; then
        set -- "$@" -o Dir::State::Lists="$package/lists" -o Dir::Cache="$package"
        apt-get "$@" update
        apt-get "$@" download influxdb
    fi
    dpkg-deb -x ./*.deb .
    mv "$package/usr/bin/influxd" "$home/"
}

run() {
    mkdir -p "$1"
    cd "$1"
    # Debian's build knows the first spelling, and InfluxData's the second.
    cat >config <<END
reporting-enabled = false
reporting-disabled = true
bind-address = "127.0.0.1:0"
[meta]
dir = "meta"
[data]
dir = "data"
wal-dir = "wal"
query-log-enabled = false
${DATA_SETTINGS:-}
[coordinator]
write-timeout = "5m"
${QUERY_SETTINGS:-}
[monitor]
store-enabled = false
[http]
bind-address = "127.0.0.1:${2:-0}"
log-enabled = false
pprof-enabled = false
${HTTP_SETTINGS:-}
END
    # Variables named INFLUXDB_* would override the file.
    exec env -i PATH="$PATH" HOME="$PWD" influxd run -config config >log 2>&1
}

port() {
    until sed -n 's/.*Listening on HTTP.*127\.0\.0\.1:\([0-9]*\).*/\1/p' "$1/log" 2>/dev/null | grep .; do
        if ! grep -qs '^State:.[^Z]' "/proc/$2/status"; then
            echo "influxd did not start. If it is missing, run: $0 fetch" >&2
            tail -n 5 "$1/log" >&2
            exit 2
        fi
        sleep 0.02
    done
}

case ${1:-}:$# in
fetch:1 | run:[23] | port:3) "$@" ;;
*) echo "usage: $0 fetch | run FOLDER [PORT] | port FOLDER PID" >&2 && exit 2 ;;
esac

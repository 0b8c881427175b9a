#!/bin/sh
# Starts InfluxDB on loopback, runs server.c as two tagged services, pushes their growth, pulls the sum and
# draws it. It builds iflame unless that is on PATH. The database is removed afterwards.
#
# Usage: examples/fleet.sh [FOLDER]    for the results; build/fleet-demo by default
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
influxdb=$root/scripts/influxdb.sh

if ! command -v iflame-fleet >/dev/null; then
    "$root/scripts/setup.sh" build
    "$root/scripts/build.sh" "$root/build" -Dfleet=enabled
    PATH=$root/build/wrapper:$root/build/post:$PATH
fi
"$influxdb" fetch
mkdir -p "${1:-$root/build/fleet-demo}"
cd "${1:-$root/build/fleet-demo}"

scratch=$(mktemp -d)
database='' pusher='' east=''
clean_up() {
    for pid in $east $pusher $database; do
        kill -KILL "$pid" 2>/dev/null || true
    done
    wait 2>/dev/null
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' HUP INT PIPE TERM
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

"$influxdb" run "$scratch/influxdb" &
database=$!
url=http://127.0.0.1:$("$influxdb" port "$scratch/influxdb" $database)
unset INFLUX_USERNAME INFLUX_PASSWORD INFLUX_TOKEN

show iflame-cc -O2 -pthread "$root/examples/server.c" -o server
mkdir "$scratch/traces"
export IFLAME_OUTPUT="$scratch/traces"

printf '\n$ iflame-fleet push %s --url %s --db demo --every 250ms &\n' "$IFLAME_OUTPUT" "$url"
iflame-fleet push "$IFLAME_OUTPUT" --url "$url" --db demo --every 250ms &
pusher=$!
IFLAME_TAGS=service=east ./server 60 2000 &
east=$!
IFLAME_TAGS=service=west ./server 60 4000
wait $east
east=''
# It sends the rest before it ends.
kill $pusher
wait $pusher
pusher=''

show iflame-fleet pull --url "$url" --db demo -o fleet.bin
show iflame-report fleet.bin --limit 10
show iflame-fleet pull --url "$url" --db demo --where service=east --from -1h -o east.bin
show iflame-fleet pull --url "$url" --db demo --where service=west --from -1h -o west.bin
show iflame-report diff east.bin west.bin --weight calls --svg -o east-to-west.svg
show iflame-report fleet.bin --weight cpu --svg -o fleet.svg
printf '\nOpen this in a browser: %s\n' "$PWD/fleet.svg"

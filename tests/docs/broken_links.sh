#!/bin/sh
# Prints each link in the given Markdown files that leads to no file, or to no heading of its file.
set -eu

anchors() {
    sed -n 's/^#\{1,\} //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

for page; do
    grep -o '](\([^):]*\))' "$page" | sed 's/^](//; s/)$//' | while IFS='#' read -r file anchor; do
        target=$(dirname "$page")/${file:-$(basename "$page")}
        case $target#$anchor in
        *.md\#?*) [ -f "$target" ] && anchors "$target" | grep -qx -e "$anchor" ;;
        *) [ -e "$target" ] ;;
        esac || echo "$page: $file#$anchor"
    done
done

#!/bin/sh
# rustc, as Cargo calls it for a cell of a headless run. Each device runs the same cells, so their libraries are kept.
set -eu
case "$*" in
*" --crate-name ctx "*"--emit=dep-info,link "*) ;;
*) exec "$@" ;;
esac

# evcxr writes items and variables in a random order, so its lines are sorted. The reader's own order is
# in the cells as they were sent. A library's time changes whenever Cargo builds it, or anything under it, again.
sent=$(cat "$COURSE_CELLS_SENT")
described=$(stat -L -c %.9Y "$1") previous=
for argument; do
    case $previous in
    --extern) described="$described $(stat -c %.9Y "${argument#*=}")" ;;
    --out-dir) out=$argument ;;
    esac
    described="$described ${argument#*"$PWD"}" previous=$argument
done
key=$({ printf '%s\n' "$described" "$sent" && LC_ALL=C sort src/lib.rs; } | sha256sum)
kept=${0%/*}/cells/${key%% *}.so

# The last cell's library may still be loaded, and must not be written over.
if cp --remove-destination "$kept" "$out/libctx.so" 2>/dev/null; then
    echo "$out/libctx.so: src/lib.rs" >"$out/ctx.d"
    exit
fi
"$@"
# Not a cell that includes a file, or reads a variable, as it compiles.
if ! grep -qv -e ': src/lib.rs$' -e '^src/lib.rs:$' -e '^$' "$out/ctx.d"; then
    { mkdir -p "${kept%/*}" && cp "$out/libctx.so" "$kept.$$" && mv "$kept.$$" "$kept"; } || rm -f "$kept.$$"
fi

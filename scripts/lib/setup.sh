# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Everything that is downloaded
# lives in $CACHE, outside the checkout. Keep to bash 3.2, which is what a Mac has.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${TOPKP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/topkp}
VENV=${TOPKP_VENV:-$CACHE/venv}
PEERS=${TOPKP_PEERS:-$CACHE/peers}
mkdir -p "$CACHE"

say() { printf '%s\n' "$*" >&2; }

die() {
    say "${0##*/}: $*"
    exit 1
}

have() { command -v "$1" > /dev/null; }

# Prints the calling script's opening comment.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

# quietly WHAT COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    say "$1"
    shift
    output=$("$@" 2>&1) && return
    grep -v '^\[[0-9]*/' <<< "$output" >&2 # without ninja's progress
    return 1
}

# shellcheck source-path=SCRIPTDIR
source "$ROOT/scripts/lib/conda.sh"
# shellcheck source-path=SCRIPTDIR
source "$ROOT/scripts/lib/packages.sh"

# ---- Python packages, and the peers ---------------------------------------------------------

# need_python NAME...: installs scripts/requirements/NAME.txt into $VENV.
need_python() {
    local name list
    [ -x "$VENV/bin/pip" ] || quietly "Making $VENV" python3 -m venv "$VENV" || return
    for name; do
        list=$ROOT/scripts/requirements/$name.txt
        cmp -s "$list" "$VENV/$name.installed" && continue
        quietly "Installing the Python packages of ${list#"$ROOT"/}" \
            "$VENV/bin/pip" install -r "$list" || return
        cp "$list" "$VENV/$name.installed"
    done
}

# Installs llama.cpp and Highway into $PEERS.
need_peers() {
    need_packages peers
    [ -e "$PEERS/include/llama.h" ] && [ -e "$PEERS/lib/pkgconfig/libhwy-contrib.pc" ] && return
    conda_install "$PEERS" 'llama.cpp=*=cpu*' 'libhwy>=1.4' && return
    say "If you have llama.cpp and Highway, set TOPKP_PEERS to a prefix that holds both."
    return 1
}

# ---- Building -------------------------------------------------------------------------------

# configure FOLDER MESON_OPTION...: starts afresh only when the options or the tools have changed.
configure() {
    local folder=$1 recipe
    shift
    recipe="$ROOT $(uname -m) $(command -v meson) ${CC:-} ${CFLAGS:-} ${CXX:-} ${CXXFLAGS:-} $*"
    if [ "$(cat "$folder/recipe" 2> /dev/null)" != "$recipe" ]; then
        rm -rf "$folder"
        quietly "Configuring ${folder#"$ROOT"/}" meson setup "$folder" "$ROOT" "$@" || return
        echo "$recipe" > "$folder/recipe"
    fi
    sed -n 's/^Message: //p' "$folder/meson-logs/meson-log.txt" >&2 # such as that threads are off
}

# build FOLDER MESON_OPTION...
build() { configure "$@" && quietly "Building ${1#"$ROOT"/}" ninja -C "$1" -k 0; }

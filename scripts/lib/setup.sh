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

# ---- System packages ------------------------------------------------------------------------

# is_present PROBE: the kinds of probe are explained in packages.txt.
is_present() {
    local name=${1#*:}
    case $1 in
    command:*) have "$name" ;;
    pkg-config:*) pkg-config --exists "$name" ;;
    header:*) echo "#include <$name>" | "${CC:-cc}" -E - ;;
    python:*) python3 -c "import $name" ;;
    debian:*) ! have dpkg-query || dpkg-query -W -f '${Status}' "$name" | grep -q 'ok installed' ;;
    esac > /dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

can_use_apt() {
    have apt-get && { [ "$(id -u)" = 0 ] || { have sudo && { sudo -n true 2> /dev/null || sudo -v; }; }; }
}

apt_install() {
    # One broken third-party source fails the update, yet the install may well work.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=120 "$@"
}

# need_packages GROUP...: installs what is missing from those groups of packages.txt, or names it.
need_packages() {
    local group probe debian homebrew missing=() advice=""
    while read -r group probe debian homebrew; do
        [[ " $* " == *" $group "* ]] || continue
        is_present "$probe" && continue
        missing+=("$debian")
        advice+=$(printf '\n  %-28s %s' "$debian" "$homebrew")
    done < "$ROOT/scripts/lib/packages.txt"
    [ ${#missing[@]} = 0 ] && return
    can_use_apt || die "cannot install packages without apt and root or sudo. Install these:
$(printf '  %-28s %s' 'Debian, Ubuntu' Homebrew)$advice"
    quietly "Installing ${missing[*]}" apt_install "${missing[@]}" || die "apt could not install them"
}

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
    local tool
    need_packages peers
    [ -e "$PEERS/include/llama.h" ] && [ -e "$PEERS/lib/pkgconfig/libhwy-contrib.pc" ] && return
    for tool in micromamba mamba conda; do
        have "$tool" || continue
        quietly "Installing llama.cpp and Highway into $PEERS" "$tool" create -y -p "$PEERS" \
            --override-channels -c conda-forge 'llama.cpp=*=cpu*' 'libhwy>=1.4'
        return
    done
    say "llama.cpp and Highway come from conda-forge, which takes micromamba, mamba or conda."
    say "Install one (Homebrew: micromamba), or set TOPKP_PEERS to a prefix that holds both."
    return 1
}

# ---- Building -------------------------------------------------------------------------------

# build FOLDER MESON_OPTION...: starts afresh only when the options or the compiler have changed.
build() {
    local folder=$1 recipe
    shift
    recipe="$ROOT ${CC:-} ${CFLAGS:-} ${CXX:-} ${CXXFLAGS:-} $*"
    if [ "$(cat "$folder/recipe" 2> /dev/null)" != "$recipe" ]; then
        rm -rf "$folder"
        quietly "Configuring ${folder#"$ROOT"/}" meson setup "$folder" "$ROOT" "$@" || return
        echo "$recipe" > "$folder/recipe"
    fi
    quietly "Building ${folder#"$ROOT"/}" ninja -C "$folder" -k 0
}

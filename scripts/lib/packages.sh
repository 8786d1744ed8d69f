# shellcheck shell=bash
# The system packages of packages.txt: from apt where the user may install, else from conda-forge.

# is_present PROBE: the kinds of probe are explained in packages.txt.
is_present() {
    local name=${1#*:}
    case $1 in
    command:*) have "$name" ;;
    pkg-config:*) pkg-config --exists "$name" ;;
    python:*) python3 -c "import $name" ;;
    debian:* | optional:*)
        [ "${TOPKP_PACKAGES:-}" = conda ] || ! have dpkg-query ||
            dpkg-query -W -f '${Status}' "$name" | grep -q 'ok installed'
        ;;
    esac > /dev/null 2>&1
}

# package_rows GROUP...: those groups' rows of packages.txt, without the first column.
package_rows() {
    local group rest
    while read -r group rest; do
        [[ " $* " != *" $group "* ]] || echo "$rest"
    done < "$ROOT/scripts/lib/packages.txt"
}

# missing_rows GROUP...
missing_rows() {
    local probe rest
    package_rows "$@" | while read -r probe rest; do
        is_present "$probe" || echo "$probe $rest"
    done
}

# Turns rows into Debian's names, each once.
debian_names() { awk 'NF && !seen[$2]++ { print $2 }'; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

can_use_apt() {
    [ "${TOPKP_PACKAGES:-}" != conda ] && have apt-get || return
    [ "$(id -u)" != 0 ] && { ! have sudo || ! sudo -n true 2> /dev/null; } || return 0
    # On a shared machine a refused password is reported, so ask only where it should work, or
    # where there is no other way.
    have sudo && { id -Gn | grep -qwE 'sudo|admin|wheel' || ! conda_tool > /dev/null; } && sudo -v
}

apt_install() {
    local name known=()
    # One broken third-party source fails the update, yet the install may well work.
    as_root apt-get update -qq || true
    # Some releases fold a package into another: Ubuntu 22.04 has no libclang-rt-dev.
    for name; do
        ! apt-cache show "$name" > /dev/null 2>&1 || known+=("$name")
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=120 ${known[@]+"${known[@]}"}
}

# lacks GROUP...: prints the missing rows that matter, and fails if there are none.
lacks() { missing_rows "$@" | grep -v '^optional:'; }

# get_packages GROUP...: installs what is missing from those groups, and fails if some still is.
get_packages() {
    local names
    case ${TOPKP_PACKAGES:-} in
    '' | apt) names=$(missing_rows "$@" | debian_names) ;;
    conda) names="" && use_conda "$@" || return ;;
    *) die "TOPKP_PACKAGES is '$TOPKP_PACKAGES', but must be apt or conda" ;;
    esac
    if [ -n "$names" ] && can_use_apt; then
        # shellcheck disable=SC2086 # a name is one word
        quietly "Installing ${names//$'\n'/ }" apt_install $names || return
        [ -z "$(lacks "$@" | sed '/^debian:/d')" ]
        return
    fi
    [ -n "$(lacks "$@")" ] || return 0
    [ -z "${TOPKP_PACKAGES:-}" ] && [ -n "$(conda_specs "$@")" ] && conda_tool > /dev/null &&
        use_conda "$@" && [ -z "$(lacks "$@")" ]
}

# need_packages GROUP...: the same, but ends the script with advice.
need_packages() {
    local probe debian homebrew
    get_packages "$@" && return
    say "${0##*/}: these packages are missing, and could not be installed:"
    printf '  %-28s %s\n' 'Debian, Ubuntu' Homebrew >&2
    missing_rows "$@" | while read -r probe debian homebrew; do
        printf '  %-28s %s\n' "$debian" "$homebrew"
    done | uniq >&2
    if [ -n "$(conda_specs "$@")" ] && ! conda_tool > /dev/null; then
        say "Or install $CONDA_TOOLS, which need no root, and run this again."
    fi
    exit 1
}

# shellcheck shell=bash
# Packages from conda-forge, through whichever of micromamba, mamba, conda and pixi is installed.

# Machines of both architectures may share a home folder.
CONDA_ENVIRONMENT=$CACHE/conda-$(uname -m)
CONDA_TOOLS="micromamba, mamba, conda or pixi"

# An initialised shell may have the tool only as a function, with its path in a variable.
conda_tool() {
    local tool
    for tool in micromamba mamba conda pixi "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        have "$tool" && echo "$tool" && return
    done
    return 1
}

# pixi_install PREFIX SPEC...: pixi chooses its own prefix, so PREFIX becomes a link to that.
pixi_install() {
    local prefix=$1 manifest=$1.pixi/pixi.toml
    shift
    [ -e "$manifest" ] || pixi init --channel conda-forge "$prefix.pixi" || return
    pixi add --manifest-path "$manifest" "$@" || return
    ln -sfn "$(pixi run --manifest-path "$manifest" printenv CONDA_PREFIX)" "$prefix"
}

# conda_install PREFIX SPEC...: does nothing if it has installed those specs there before.
conda_install() {
    local prefix=$1 spec tool verb=create missing=()
    shift
    for spec; do
        grep -qsxF -- "$spec" "$prefix/topkp.installed" || missing+=("$spec")
    done
    [ ${#missing[@]} != 0 ] || return 0
    tool=$(conda_tool) || { say "${missing[*]} come from conda-forge, which takes $CONDA_TOOLS." && return 1; }
    [ ! -d "$prefix/conda-meta" ] || verb=install
    if [ "$tool" = pixi ]; then
        set -- pixi_install "$prefix" "$@"
    else
        set -- "$tool" "$verb" -y -p "$prefix" --override-channels -c conda-forge "$@"
    fi
    quietly "Installing ${missing[*]} into $prefix" "$@" || return
    printf '%s\n' "${missing[@]}" >> "$prefix/topkp.installed"
}

# conda_specs GROUP...: the packages of those groups in environment.yml.
conda_specs() {
    local dash spec marks group
    while read -r dash spec marks; do
        [ "$dash" = - ] || continue
        [[ $marks != *Linux* ]] || [ "$(uname)" = Linux ] || continue
        for group; do
            [[ "$marks " != *" $group "* ]] || { echo "$spec" && break; }
        done
    done < "$ROOT/environment.yml"
}

# use_conda GROUP...: installs those groups, and makes this script and its children build with them.
# conda's own activation would also set compiler flags, and so change what is measured.
use_conda() {
    local prefix=$CONDA_ENVIRONMENT
    # shellcheck disable=SC2046 # a spec is one word
    conda_install "$prefix" $(conda_specs "$@") || return
    export TOPKP_PACKAGES=conda
    [[ :$PATH: != *":$prefix/bin:"* ]] || return 0
    export PATH=$prefix/bin:$PATH
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export LDFLAGS="-Wl,-rpath,$prefix/lib ${LDFLAGS:-}"
}

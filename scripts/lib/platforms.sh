# shellcheck shell=bash
# Compile checks for platforms that the tests do not run on. Nothing is optimised or linked.

# Meson 0.61 cannot share an environment with the current one.
PLATFORM_TOOLS=$CACHE/platform-tools
OLD_GCC=$CACHE/gcc-10

need_platform_tools() { VENV=$PLATFORM_TOOLS need_python platforms; }

# compile_for TARGET: repeats the cross build's compilations with Zig, which has TARGET's headers.
compile_for() (
    local zig commands flags="-target $1 -O0 -g0 -fno-sanitize=all"
    # A newer clang has new warnings, so only errors count. An undeclared function is one.
    flags+=" -w"
    flags+=" -D_UINTPTR_T_DEFINED" # or cmocka 1.1.5 defines the type again, wrongly, on musl
    zig=$("$PLATFORM_TOOLS/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
    cd "$CROSS_BUILD" || exit
    # Unlike clang, Zig does not take -mavx512f to mean 512-bit registers.
    commands=$(ninja -t commands | sed -nE "/ -c /!d; s/ -(Werror|O[0-3]|MD|M[QF] [^ ]+)//g
        s/^(.* )?[^ ]*$TRIPLE-gcc /cc /; s/^(.* )?[^ ]*$TRIPLE-g\+\+ /c++ /
        s/ -mavx512f/& -mevex512/; s/ -o ([^ ]+)/ $flags -o \1.$1.o/p" | grep .) || exit
    export ZIG_GLOBAL_CACHE_DIR=$PWD/zig ZIG_LOCAL_CACHE_DIR=$PWD/zig
    # shellcheck disable=SC2016 # for the inner shell
    xargs -d '\n' -n 1 -P "$(nproc)" sh -c 'eval "\"\$0\" $1"' "$zig" <<< "$commands"
)

# The old gcc uses this system's headers and libraries, not those that conda-forge gives it.
use_old_gcc() {
    local tools flags
    conda_install "$OLD_GCC" 'gxx_impl_linux-64=10' || return
    tools=$OLD_GCC/bin/x86_64-conda-linux-gnu
    flags="--sysroot=/ -B/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu"
    flags+=" -Wl,-rpath-link,/usr/lib/x86_64-linux-gnu"
    export CC="$tools-gcc $flags" CXX="$tools-g++ $flags"
}

# Ubuntu 22.04's Meson, and on x86 Debian 11's gcc. Some of gcc's errors come only when it
# generates code, so this compiles rather than checks syntax.
compile_with_oldest_tools() (
    local folder=$ROOT/build-checks/oldest
    [ "$(uname -m)" != x86_64 ] || use_old_gcc || exit
    PATH=$PLATFORM_TOOLS/bin:$PATH CFLAGS=-O0 CXXFLAGS=-O0 \
        configure "$folder" -Dtests=true --fatal-meson-warnings || exit
    ninja -C "$folder" build.ninja || exit # the list of files may have changed
    ninja -C "$folder" -t targets all | sed -n 's/\.o: .*/.o/p' |
        xargs ninja -C "$folder" -k 0 --quiet
)

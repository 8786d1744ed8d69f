# shellcheck shell=bash
# The whole project for the other architecture: Arm on an x86 host, x86 on an Arm host.

case $(uname -m) in
x86_64) FOREIGN=aarch64 FOREIGN_DEBIAN=arm64 ;;
*) FOREIGN=x86_64 FOREIGN_DEBIAN=amd64 ;;
esac
TRIPLE=$FOREIGN-linux-gnu
SYSROOT=$CACHE/sysroot-$FOREIGN
SYSROOT_LIBRARIES=$SYSROOT/usr/lib/$TRIPLE:$SYSROOT/lib/$TRIPLE
EMULATOR=("qemu-$FOREIGN" -L "/usr/$TRIPLE" -E "LD_LIBRARY_PATH=$SYSROOT_LIBRARIES:/usr/$TRIPLE/lib")

sysroot_packages() { package_rows build test | debian_names | grep '^lib.*-dev$' | grep -v clang; }

# Unpacks the other architecture's libraries, leaving the system's own apt state alone. The C and
# C++ runtimes stay out: they come with the cross compiler, or with the platform being checked.
fetch_sysroot() (
    mkdir -p "$SYSROOT/apt/lists/partial" && cd "$SYSROOT/apt" || exit
    apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
        -o Dir::State::status=/dev/null -o "APT::Architecture=$FOREIGN_DEBIAN"
        -o "APT::Architectures=$FOREIGN_DEBIAN" -o APT::Install-Recommends=false)
    "${apt[@]}" update
    sysroot_packages | xargs "${apt[@]}" --simulate install | awk '$1 == "Inst" { print $2 }' |
        grep -E '^(lib|zlib|uuid-dev)' | grep -vE '^lib(c6|c-|crypt|gcc|stdc|python|perl|icu|db|ssl)' |
        xargs "${apt[@]}" download || exit
    for package in *.deb; do
        dpkg -x "$package" "$SYSROOT" || exit
    done
    rm -rf "$SYSROOT/apt"
)

cross_file() {
    cat << END
# With $(sysroot_packages | xargs)
[binaries]
c = '$TRIPLE-gcc'
cpp = '$TRIPLE-g++'
ar = '$TRIPLE-ar'
strip = '$TRIPLE-strip'
pkgconfig = 'pkg-config'
exe_wrapper = [$(printf "'%s', " "${EMULATOR[@]}")]

[host_machine]
system = 'linux'
cpu_family = '$FOREIGN'
cpu = '$FOREIGN'
endian = 'little'

[properties]
needs_exe_wrapper = true
sys_root = '$SYSROOT'
pkg_config_libdir = '$SYSROOT/usr/lib/$TRIPLE/pkgconfig'

[built-in options]
c_args = ['-isystem$SYSROOT/usr/include', '-isystem$SYSROOT/usr/include/$TRIPLE']
cpp_args = c_args
c_link_args = ['-L$SYSROOT/usr/lib/$TRIPLE', '-Wl,-rpath-link,$SYSROOT_LIBRARIES']
cpp_link_args = c_link_args
END
}

# need_cross WHAT: fails, and records why, where there is no cross compiler or no libraries for it.
need_cross() {
    local why="needs Debian's cross compiler and qemu, and an apt that serves $FOREIGN_DEBIAN packages"
    if have apt-get && get_packages "$FOREIGN"; then
        [ "$(cat "$SYSROOT/cross.ini" 2> /dev/null)" != "$(cross_file)" ] || return 0
        quietly "Fetching the $FOREIGN libraries" fetch_sysroot && cross_file > "$SYSROOT/cross.ini" &&
            return
    fi
    cannot_run "$1" "$why"
    return 1
}

# The tests and the linter share this build.
CROSS_BUILD=$ROOT/build-checks/$FOREIGN
cross_build() {
    build "$CROSS_BUILD" --cross-file "$SYSROOT/cross.ini" -Dllama=disabled -Dhighway=disabled \
        -Dtests=true -Dwerror=true
}

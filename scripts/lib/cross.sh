# shellcheck shell=bash
# The library and its tests for the other architecture: Arm on an x86 host, x86 on an Arm host.

case $(uname -m) in
x86_64) FOREIGN=aarch64 FOREIGN_DEBIAN=arm64 ;;
*) FOREIGN=x86_64 FOREIGN_DEBIAN=amd64 ;;
esac
SYSROOT=$CACHE/sysroot-$FOREIGN

# Unpacks the other architecture's libraries, leaving the system's own apt state alone.
fetch_sysroot() (
    rm -rf "$SYSROOT"
    mkdir -p "$SYSROOT/apt/lists/partial" && cd "$SYSROOT/apt" || exit
    apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
        -o Dir::State::status=/dev/null -o "APT::Architecture=$FOREIGN_DEBIAN"
        -o "APT::Architectures=$FOREIGN_DEBIAN")
    "${apt[@]}" update
    "${apt[@]}" download libsleef3 libsleef-dev libcmocka0 libcmocka-dev libpthreadpool0 \
        libpthreadpool-dev librandom123-dev || exit
    for package in *.deb; do
        dpkg -x "$package" "$SYSROOT" || exit
    done
    rm -rf "$SYSROOT/apt"
)

write_cross_file() {
    local triple=$FOREIGN-linux-gnu
    local libraries=$SYSROOT/usr/lib/$triple
    cat > "$SYSROOT/cross.ini" << END
[binaries]
c = '$triple-gcc'
ar = '$triple-ar'
strip = '$triple-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-$FOREIGN', '-L', '/usr/$triple', '-E', 'LD_LIBRARY_PATH=$libraries:/usr/$triple/lib']

[host_machine]
system = 'linux'
cpu_family = '$FOREIGN'
cpu = '$FOREIGN'
endian = 'little'

[properties]
needs_exe_wrapper = true
sys_root = '$SYSROOT'
pkg_config_libdir = '$libraries/pkgconfig'

[built-in options]
c_args = ['-isystem$SYSROOT/usr/include', '-isystem$SYSROOT/usr/include/$triple']
c_link_args = ['-L$libraries', '-Wl,-rpath-link,$libraries']
END
}

# Fails where the system's package sources lack the other architecture.
need_sysroot() {
    [ -e "$SYSROOT/cross.ini" ] && return
    have apt-get && quietly "Fetching the $FOREIGN libraries" fetch_sysroot && write_cross_file
}

# The tests and the linter share this build.
CROSS_BUILD=$ROOT/build-checks/$FOREIGN
cross_build() {
    need_packages "$FOREIGN"
    build "$CROSS_BUILD" --cross-file "$SYSROOT/cross.ini" -Dharness=disabled -Dllama=disabled \
        -Dtests=true -Dwerror=true
}

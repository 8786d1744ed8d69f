#!/bin/sh
# Prints a header that names a static library by the checksum of its members.
set -eu
sum=$("${AR:-ar}" p "$1" | cksum)
echo "#define BUILD_ID \"${sum%% *}\""

#!/bin/sh
# Prints a header that names a static library by the checksum of its members.
set -eu
"${AR:-ar}" t "$1" > /dev/null # a failure inside the pipe would go unseen
sum=$("${AR:-ar}" p "$1" | cksum)
echo "#define BUILD_ID \"${sum%% *}\""

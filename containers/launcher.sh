#!/bin/sh
# The image's `nsp`. Triton cannot compile its GPU kernels without a writable cache directory,
# which is under HOME by default.
if [ -z "$TRITON_CACHE_DIR" ] && [ ! -w "$HOME" ]; then
    TRITON_CACHE_DIR=$(mktemp --directory) && export TRITON_CACHE_DIR
fi
exec /opt/nsp/bin/nsp "$@"

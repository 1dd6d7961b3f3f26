#!/bin/sh
# Make sure that the browser tests have Chromium and Firefox; on Debian, as root, install them.
set -eu
missing=""
[ -n "${SBC_LAB_CHROMIUM:-}" ] || command -v chromium >/dev/null || missing="chromium"
[ -n "${SBC_LAB_FIREFOX:-}" ] || command -v firefox-esr >/dev/null || command -v firefox >/dev/null ||
    missing="$missing firefox-esr"
[ -n "$missing" ] || exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        $missing fonts-dejavu-core >/dev/null
else
    echo "The browser tests need Chromium and Firefox. On Debian: sudo apt-get install $missing" >&2
    echo "Or set SBC_LAB_CHROMIUM and SBC_LAB_FIREFOX to their paths." >&2
    exit 1
fi

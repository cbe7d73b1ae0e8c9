#!/bin/bash
# Debian's Chromium, and a virtual screen for the tests of `engine login`.
set -euo pipefail
command -v chromium >/dev/null && command -v chromium-headless-shell >/dev/null && command -v Xvfb >/dev/null && exit 0
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    chromium chromium-headless-shell xvfb fonts-dejavu-core >/dev/null

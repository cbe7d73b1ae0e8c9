#!/bin/bash
# Debian's redis-server. The tests start their own, on loopback.
set -euo pipefail
command -v redis-server >/dev/null && exit 0
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends redis-server >/dev/null

#!/bin/bash
# Debian's WordPress, with PHP and MariaDB. The tests start their own servers on loopback.
set -euo pipefail
packages=(wordpress wordpress-theme-twentytwentyone php-cli php-mysql php-gd php-xml php-mbstring mariadb-server-core mariadb-client-core mariadb-server)
dpkg -s "${packages[@]}" >/dev/null 2>&1 && exit 0
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null

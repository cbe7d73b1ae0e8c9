#!/usr/bin/env bash
# Installs Bluesky's own servers for tests/real: PDS, AppView and a PLC directory, with PostgreSQL and Redis.
# It starts nothing. tests/real/bluesky/server.mjs does, on 127.0.0.1 alone and with that private directory.
set -euo pipefail

dev_env=0.6.7
pds=0.5.35
home="${XDG_CACHE_HOME:-$HOME/.cache}/playbook-engine-tests/bluesky"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)

missing=()
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v redis-server >/dev/null || missing+=(redis-server)
command -v g++ >/dev/null && command -v make >/dev/null || missing+=(build-essential)
if [ ${#missing[@]} -gt 0 ]; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

[ "$(cat "$home/installed" 2>/dev/null)" = "$dev_env $pds" ] && exit 0
mkdir -p "$home"
cd "$home"

# Debian 12 has Node 18, and the servers need 22.
if [ ! -x node/bin/node ]; then
    if [ "$(node -p 'parseInt(process.versions.node) >= 22' 2>/dev/null)" = true ]; then
        ln -sfn "$(node -p 'path.resolve(process.execPath, "../..")')" node
    elif command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$home/node" --channel conda-forge nodejs=22
    else
        echo "Bluesky's servers need Node 22 or later. Put it on the PATH, or install micromamba, which fetches it." >&2
        exit 1
    fi
fi
export PATH="$home/node/bin:$PATH"

echo '{"private": true, "type": "module"}' >package.json
npm install --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel=error \
    "@atproto/dev-env@$dev_env" "@atproto/pds@$pds"
# Built from source against this Node's headers. Without optimisation that takes a fraction of the time.
npm_config_nodedir="$home/node" npm_config_build_from_source=true CFLAGS=-O0 CXXFLAGS=-O0 npm rebuild better-sqlite3
echo "$dev_env $pds" >installed

#!/bin/bash
# Bundles the rich-text editors that LinkedIn, Instagram and Facebook use, for the replicas of those sites.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home=${XDG_CACHE_HOME:-$HOME/.cache}/playbook-engine-tests/editors
source=$here/../support/replicas/editors.js
[ -f "$home/bundle.js" ] && cmp -s "$source" "$home/editors.js" && exit 0

if ! command -v npm >/dev/null; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends nodejs npm >/dev/null
fi
mkdir -p "$home"
cd "$home"
rm -f bundle.js
cp "$source" editors.js
echo '{"private": true}' >package.json
npm install --silent --no-audit --no-fund --no-package-lock esbuild quill@2 @tiptap/core@3 @tiptap/pm@3 @tiptap/starter-kit@3 \
    lexical @lexical/plain-text @lexical/rich-text
node_modules/.bin/esbuild editors.js --bundle --minify --log-level=warning --define:process.env.NODE_ENV='"production"' --outfile=bundle.js

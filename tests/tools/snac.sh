#!/bin/bash
# Unpacks snac, an ActivityPub server, from Debian's backports. The system's package sources stay as they are.
set -euo pipefail
home=${XDG_CACHE_HOME:-$HOME/.cache}/playbook-engine-tests/snac
if ! dpkg -s libcurl4 >/dev/null 2>&1; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq --no-install-recommends libcurl4 >/dev/null
fi
[ -x "$home/usr/bin/snac" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/parts" "$(dirname "$home")"
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm-backports main" >"$work/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
(cd "$work" && "${apt[@]}" download snac2/bookworm-backports)
dpkg-deb -x "$work"/snac2_*.deb "$work/snac"
rm -rf "$home"
mv "$work/snac" "$home"

#!/bin/bash
# Installs llama-server from conda-forge, and SmolLM2-135M-Instruct from Hugging Face as a GGUF file.
set -euo pipefail
home=${XDG_CACHE_HOME:-$HOME/.cache}/playbook-engine-tests/llama
mkdir -p "$home"
if [ ! -x "$home/env/bin/llama-server" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "llama-server is installed with micromamba. Put that on the PATH, and run this again." >&2
        exit 1
    fi
    micromamba create -y -q -p "$home/env" -c conda-forge "llama.cpp=*=cpu*"
fi
[ -f "$home/model.gguf" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check gguf huggingface_hub ml_dtypes safetensors
"$work/venv/bin/python" "$(dirname "$0")/write_gguf.py" HuggingFaceTB/SmolLM2-135M-Instruct "$home/model.partial"
mv "$home/model.partial" "$home/model.gguf"

#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

if ! python3 -m venv .tools; then
  apt-get update && apt-get install -y python3-venv
  python3 -m venv --clear .tools
fi
.tools/bin/pip install --quiet --constraint course/requirements.lock uv
# uv fetches a newer Python if the image's own is too old.
UV_PYTHON_INSTALL_DIR="$PWD/.python" .tools/bin/uv venv --quiet --clear --python ">=3.11,<3.14" .venv
.tools/bin/uv pip install --quiet --python .venv --compile-bytecode \
  --constraint course/requirements.lock ./course

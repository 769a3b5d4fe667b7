#!/usr/bin/env bash
# Gradescope runs this for each submission, from a copy one folder above source/.
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
exec "$root/source/.venv/bin/python" -P -m mlcourse.exports.gradescope "$root"

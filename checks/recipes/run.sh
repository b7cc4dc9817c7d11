#!/usr/bin/env bash
# Usage, after `npm run build`: checks/recipes/run.sh <corpus folder>
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
python="$("$here/../install-peers.sh")"
PYTHONPATH="$here/../corpus" exec "$python" "$here/recipes.py" "$@"

#!/usr/bin/env bash
# Usage, after `npm run build`: checks/corpus/run.sh <corpus folder> [--only <text in a file's name>]
set -euo pipefail
here="$(dirname "$0")"
python="$("$here/../install-peers.sh")"
exec "$python" "$here/check.py" "$@"

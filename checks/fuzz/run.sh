#!/usr/bin/env bash
# Usage: checks/fuzz/run.sh [--runs <inputs>] [--seed <n>] [--corpus <folder>]
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
python="$("$root/checks/install-peers.sh")"
"$root/node_modules/.bin/tsc" --project "$root/checks"
PYTHONPATH="$root/checks/corpus" exec node "$root/.cache/checks/checks/fuzz/fuzz.js" \
  --python "$python" --judge "$root/checks/fuzz/judge.py" "$@"

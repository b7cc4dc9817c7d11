#!/usr/bin/env bash
# Usage: checks/expressions/run.sh [--runs <random expressions>] [--seed <n>]
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
prefix="$("$root/checks/install-env.sh" duckdb python=3.12 python-duckdb=1.5)"
"$root/node_modules/.bin/tsc" --project "$root/checks"
exec node "$root/.cache/checks/checks/expressions/check.js" \
  --python "$prefix/bin/python" --judge "$root/checks/expressions/judge.py" "$@"

#!/usr/bin/env bash
# Usage, after `npm ci`: integrations/spark/run.sh test [pytest's arguments] | bench [--records <n>]
# Needs micromamba and Java 17 or 21.
set -euo pipefail
cd "$(dirname "$0")"

case "${1:-}" in
  test) arguments=(-m pytest "${@:2}") ;;
  bench) arguments=(-m benchmark "${@:2}") ;;
  *) echo "Usage: $0 test | bench" >&2 && exit 2 ;;
esac
python="$(./install.sh)/bin/python"
if [[ "$1" == test ]]; then "$python" -m mypy pyspark_wirecol; fi

# What runs is what pip installs, and pip builds in a copy so as to leave nothing here.
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source" "$scratch/bin"
cp -R pyproject.toml pyspark_wirecol "$scratch/source"
"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --root-user-action ignore \
  --target "$scratch/packages" "$scratch/source"
ln -s "$PWD/../../dist/cli/main.js" "$scratch/bin/wirecol"

PYTHONPATH="$scratch/packages:$PWD" PYSPARK_PYTHON="$python" PATH="$scratch/bin:$PATH" TMPDIR="$scratch" \
  "$python" -P "${arguments[@]}"

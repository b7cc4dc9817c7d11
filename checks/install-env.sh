#!/usr/bin/env bash
# Usage: checks/install-env.sh <name> <conda-forge packages...>
# Installs the packages under .cache/<name> unless they are there, and prints that folder.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.cache/$1"
shift
# The marker is written last, so an install that was cut short starts again.
if [[ ! -e "$prefix/installed" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba: it is needed to fetch $* from conda-forge." >&2
    exit 2
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/installed"
fi
echo "$prefix"

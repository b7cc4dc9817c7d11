#!/usr/bin/env bash
# Prints the path of a Python that has upb, pyarrow and TensorFlow: $WIRECOL_PYTHON, or else one that this script
# installs under .cache/ from conda-forge.
set -euo pipefail

if [[ -n "${WIRECOL_PYTHON:-}" ]]; then
  echo "$WIRECOL_PYTHON"
  exit
fi

prefix="$(cd "$(dirname "$0")/.." && pwd)/.cache/peers"
# The marker is written last, so an install that was cut short starts again.
if [[ ! -e "$prefix/installed" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, or set WIRECOL_PYTHON to a Python with protobuf, pyarrow and tensorflow." >&2
    exit 2
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 tensorflow-cpu=2.19.1 pyarrow >&2
  touch "$prefix/installed"
fi
echo "$prefix/bin/python"

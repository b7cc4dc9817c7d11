#!/usr/bin/env bash
# Prints the path of a Python that has upb, pyarrow and TensorFlow: $WIRECOL_PYTHON, or else one that this script
# installs under .cache/ from conda-forge.
set -euo pipefail

if [[ -n "${WIRECOL_PYTHON:-}" ]]; then
  echo "$WIRECOL_PYTHON"
  exit
fi

prefix="$("$(dirname "$0")/install-env.sh" peers python=3.12 tensorflow-cpu=2.19.1 pyarrow)"
echo "$prefix/bin/python"

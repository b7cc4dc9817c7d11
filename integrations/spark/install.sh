#!/usr/bin/env bash
# Installs PySpark and the Python tools under .cache/, and prints their folder.
set -euo pipefail

exec "$(dirname "$0")/../../checks/install-env.sh" spark \
  python=3.12 pyspark=4.1.2 protobuf pytest pip setuptools mypy=1.20

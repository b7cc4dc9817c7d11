#!/usr/bin/env bash
# Runs ruff on all Python, and mypy on the Spark adapter, against PySpark's own types.
set -euo pipefail
cd "$(dirname "$0")/.."

bin="$(integrations/spark/install.sh)/bin"
"$bin/ruff" format --check
"$bin/ruff" check
cd integrations/spark
"$bin/mypy" pyspark_wirecol

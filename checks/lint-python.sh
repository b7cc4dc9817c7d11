#!/usr/bin/env bash
# Runs ruff on all Python. The Spark adapter's types need PySpark, so `integrations/spark/run.sh test` checks them.
set -euo pipefail
cd "$(dirname "$0")/.."

bin="$(checks/install-env.sh ruff ruff=0.16)/bin"
"$bin/ruff" format --check
"$bin/ruff" check

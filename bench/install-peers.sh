#!/usr/bin/env bash
# Installs the benchmark's native peers under .cache/: upb and TensorFlow from conda-forge, ClickHouse from npm.
set -euo pipefail
cd "$(dirname "$0")/.."

checks/install-peers.sh
npm install --prefix .cache/chdb chdb@3.4

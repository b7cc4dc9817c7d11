#!/usr/bin/env bash
# Usage, after `npm run build`: checks/parquet-readers/run.sh [folder of another build of wirecol]
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
prefix="$("$here/../install-env.sh" parquet-readers python=3.12 protobuf libprotobuf \
  pyarrow-core=25 libarrow-dataset libparquet python-duckdb=1.5 polars=1.44 fastparquet=2025.12)"
export PATH="$prefix/bin:$PATH"
python -B "$here/check.py" "${1:-$here/../..}"
python -B "$here/carried.py" "${1:-$here/../..}"

#!/usr/bin/env bash
# Runs a Python with the oldest versions that the manual names. Builds it first, with micromamba.
#
#   workers/python/oldest.sh ARGUMENTS
set -euo pipefail

folder=${XDG_CACHE_HOME:-$HOME/.cache}/udf-dispatch/python/oldest
python=3.10
arrow=(pyarrow=18.0 pandas=2.2.0 cloudpickle pytest)
grpc=(grpcio=1.62 protobuf=4.25)
marker=$folder/complete

create() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
}

if [[ $(cat "$marker" 2>/dev/null) != "$python ${arrow[*]} ${grpc[*]}" ]]; then
  rm -rf "$folder"
  # In two environments, since conda-forge builds that pyarrow on a newer gRPC.
  create "$folder/arrow" "python=$python" "${arrow[@]}"
  create "$folder/grpc" "python=$python" "${grpc[@]}"
  site=lib/python$python/site-packages
  # One process cannot hold the native protobuf of both, so the old one runs as Python.
  printf '%s\n' "$folder/grpc/$site" \
    'import os; os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"' \
    >"$folder/arrow/$site/grpc.pth"
  echo "$python ${arrow[*]} ${grpc[*]}" >"$marker"
fi
exec "$folder/arrow/bin/python" "$@"

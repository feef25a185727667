#!/usr/bin/env bash
# Tests the wheel on real Sparks, from PySpark. Further arguments go to pytest.
#
#   itests/spark/check.sh [ARGUMENTS]
#
# Run it after Maven's package phase and workers/python/check.sh, which builds the wheel. WHEEL may
# name another.
set -euo pipefail
cd "$(dirname "$0")"

# Only the tests see the wheel. Executors must do without it.
wheels=(../../workers/python/target/dist/udfdispatch-*.whl)
rm -rf target/site
./python.sh -m zipfile -e "${WHEEL:-${wheels[0]}}" target/site

# No driver, executor or client here repays the optimizing compiler or a concurrent collector.
JDK_JAVA_OPTIONS=$(sed -n 's/.*<quick.jvm.flags>\(.*\)<.*/\1/p' ../../pom.xml)
export JDK_JAVA_OPTIONS

# A class archive halves the work of starting each Spark. It is kept with PySpark's environment, and
# Java passes over it wherever the class path is another.
jdk=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xinternalversion 2>/dev/null | cksum) || true
archive=$(./python.sh -c 'import sys; print(sys.prefix)')/spark-classes-${jdk%% *}.jsa
if [[ ! -f $archive ]]; then
  rm -f "${archive%/*}"/spark-classes*.jsa
  # Java writes it after Python has left, and only then ends the output.
  if log=$(SPARK_SUBMIT_OPTS="'-XX:ArchiveClassesAtExit=$archive.new'" ./python.sh rehearsal.py 2>&1) &&
    [[ -f $archive.new ]]; then
    mv -f "$archive.new" "$archive"
  else
    printf '%s\n' "$log" "check.sh: there is no class archive, so the tests take longer." >&2
  fi
fi
[[ ! -f $archive ]] || JDK_JAVA_OPTIONS+=" '-XX:SharedArchiveFile=$archive' -Xlog:cds*=off"

pytest=(./python.sh -m pytest --quiet)
if (($#)); then
  exec "${pytest[@]}" "$@"
fi

# In two halves at once, since each spends much of its time waiting for a Spark.
half="test_connect.py or test_start.py"
{ "${pytest[@]}" -k "$half" >&3 | "${pytest[@]}" -k "not ($half)"; } 3>&1

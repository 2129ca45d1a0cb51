#!/usr/bin/env bash
# usage: tests/fuzz/run.sh SECONDS [PARSER...]
# Fuzzes the parsers, all at once, under ASan and UBSan. Logs, inputs and findings stay in
# build-fuzz/fuzz/. Needs clang and sqlite3.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build-fuzz
seeds=$root/tests/e2e/results
seconds=$1
shift

CC=clang cmake -S "$root" -B "$build" -G Ninja -DLNT_TESTS=ON -DLNT_FUZZ=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 \
    -DLNT_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
parsers=("$@")
targets=("${parsers[@]/#/fuzz-}")
cmake --build "$build" --target "${targets[@]:-fuzzers}" >/dev/null
(($#)) || mapfile -t parsers < <(cd "$build/tests/fuzz" && printf '%s\n' fuzz-* | cut -d- -f2-)

mkdir -p "$build/fuzz/lnt-db"
cd "$build/fuzz"
[[ -e lnt-db/seed ]] || sqlite3 -cmd 'PRAGMA page_size = 512' lnt-db/seed <"$seeds/lnt-db/instance.sql"

fuzz() {
    local parser=$1 own_seeds=$seeds/$1 start=$SECONDS verdict=clean
    [[ $parser == any ]] && own_seeds=$seeds
    [[ -d $own_seeds ]] || own_seeds=$root/tests/profile/fuzz/$parser
    mkdir -p "$parser"
    G_SLICE=always-malloc "$build/tests/fuzz/fuzz-$parser" -max_total_time="$seconds" -timeout=60 \
        -print_final_stats=1 -artifact_prefix="$parser-" "$parser" "$own_seeds" \
        >"$parser.log" 2>&1 || verdict="FINDING, see $PWD/$parser.log"
    echo "$parser: $(sed -n 's/^stat::number_of_executed_units: *//p' "$parser.log" | uniq)" \
        "executions in $((SECONDS - start)) s, $verdict"
    [[ $verdict == clean ]]
}

jobs=()
for parser in "${parsers[@]}"; do
    fuzz "$parser" &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done
exit $status

#!/usr/bin/env bash
# `./dev fuzz [SECONDS [PARSER...]]`: libFuzzer on our parsers, starting from tests/fuzz/seeds.
set -euo pipefail

built=$1
seconds=${2:-60}
work=$(mktemp -d)
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0
status=0
names=("${@:3}")
((${#names[@]})) || names=(tests/fuzz/seeds/*)
for name in "${names[@]##*/}"; do
  seed=tests/fuzz/seeds/$name
  mkdir "$work/$name"
  cp "$seed" "$work/$name"
  [[ $name == pipelines ]] && fuzzer=pipelines || fuzzer=parsers
  if OPTGYM_FUZZ=$name "$built/tests/fuzz/$fuzzer" -max_total_time="$seconds" -timeout=5 -max_len=2000 \
    -artifact_prefix="$work/$name-" "$work/$name" 2>"$work/$name.log"; then
    echo "$name: $(tail -n 1 "$work/$name.log")"
  else
    echo "$name: FAILED; see $work/$name.log"
    status=1
  fi
done
((status)) || rm -rf "$work"
exit $status

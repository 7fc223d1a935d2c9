#!/usr/bin/env bash
# `./dev sanitize address|thread [PYTEST ARGS]`: end-to-end tests against a daemon and CLI that were
# built with a sanitizer. Any report fails it. Workers stay as they are, since LLVM is prebuilt.
set -euo pipefail

built=$1
shift
work=$(mktemp -d)
cp -a .stage "$work/stage"
install -m 755 "$built/client/cli/optgym" "$work/stage/bin/optgym"

# Prebuilt gRPC, Protobuf and Abseil neither mark their containers nor show their locks.
export ASAN_OPTIONS=log_path=$work/report:allow_user_poisoning=0:detect_container_overflow=0
export UBSAN_OPTIONS=log_path=$work/report:print_stacktrace=1
export TSAN_OPTIONS=log_path=$work/report:ignore_noninstrumented_modules=1:exitcode=0
status=0
PATH=$work/stage/bin:$PATH python -m pytest "$@" || status=1
if compgen -G "$work/report.*" >/dev/null; then
  grep -hE 'SUMMARY|runtime error' "$work"/report.* | sort | uniq -c
  echo "The sanitizer's reports are in $work"
  exit 1
fi
echo "The sanitizer made no report"
rm -rf "$work"
exit $status

#!/usr/bin/env bash
# Builds and tests two real projects with their own build systems, with clang and with a policy.
#
#   ./dev extras bash benchmarks/real_builds.sh ZLIB_SOURCE TINYXML2_SOURCE [POLICY]
#
# On Debian, `apt-get source zlib tinyxml2` gives the folders.
set -euo pipefail

policy=${3:-inline-size-v1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each runs in a copy of the source, with CC and CXX set, and prints the path of its library.
zlib() {
  { CFLAGS=-Oz ./configure --static && make test; } >log 2>&1
  grep -q 'zlib test OK' log
  echo libz.a
}

tinyxml2() {
  { cmake -B build -DCMAKE_CXX_FLAGS=-Oz && make -C build && ctest --test-dir build --no-tests=error; } >log 2>&1
  echo build/libtinyxml2.a
}

compare() {
  local project=$1 source=$2 driver library
  for driver in clang optgym; do
    if [[ $driver == clang ]]; then
      export CC=clang CXX=clang++
    else
      export CC="optgym cc --policy $policy" CXX="optgym c++ --policy $policy"
    fi
    cp -R "$source" "$work/$project-$driver"
    SECONDS=0
    (
      cd "$work/$project-$driver"
      trap '[[ $? == 0 ]] || tail -n 30 log' EXIT
      "$project" >library
      library=$(<library)
      llvm-size --totals "$library" |
        awk -v label="$project with $driver" -v seconds=$SECONDS \
          'END { print label ": tests pass; " $1 + $2 " bytes of code and data; " seconds " s" }'
    )
  done
}

compare zlib "$1"
compare tinyxml2 "$2"

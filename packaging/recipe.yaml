# Packs what `./dev build` laid out in .stage/. `./dev package` runs it, through make_packages.py,
# which fills in the version and takes the run requirements from environment.yml.
package:
  name: optgym
  version: "@VERSION@"

build:
  script:
    env:
      STAGE: "@STAGE@"
    content:
      - cp -R "$STAGE/bin" "$STAGE/libexec" "$STAGE/lib" "$STAGE/include" "$PREFIX"
      - cp -RL "$STAGE/share" "$PREFIX"
      - ln -sfn ../.. "$PREFIX/libexec/optgym/toolchain"
      # The build's compiler pointed each program at its own libraries.
      - patchelf --set-rpath '$ORIGIN/../lib' "$PREFIX/bin/optgym"
      - patchelf --set-rpath '$ORIGIN/../../lib' "$PREFIX"/libexec/optgym/optgym-*
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - patchelf
  run: ["@REQUIREMENTS@"]

about:
  summary: A gRPC daemon that serves LLVM's decisions as reinforcement-learning environments

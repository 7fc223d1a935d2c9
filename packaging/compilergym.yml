# CompilerGym's own client and service, with the LLVM 10 tools that they look for. Tests and the
# side-by-side benchmark use them; optgym itself does not.
name: optgym-compilergym
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - clang=10.0.0
  - llvm-tools=10.0.0
  - gym=0.21
  - numpy=1.23
  - pytest=8
  # Later ones refuse gym's metadata.
  - pip<24.1
  - pip:
      - compiler-gym==0.2.5
      - protobuf==3.20.3

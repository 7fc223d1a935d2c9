# CompilerGym's own service links libtinfo.so.5, which can't share an environment with Python.
name: optgym-ncurses5
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ncurses=5.9

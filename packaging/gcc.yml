# The compiler that built conda-forge's LLVM. `./dev tune` builds parts of it again, and another
# compiler might evaluate arguments, or sort, in another order.
name: optgym-gcc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_linux-64=14.3.0=*_18
  - sysroot_linux-64=2.17

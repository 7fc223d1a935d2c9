load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "attributor",
    linkopts = [
        "-Wl,--wrap=_ZN4llvm21AAIntraFnReachability17createForPositionERKNS_10IRPositionERNS_10AttributorE",
        "-Wl,--wrap=_ZN4llvm22MustBeExecutedIterator7advanceEv",
    ],
    visibility = ["//service/llvm:__subpackages__"],
    deps = [
        "//service/env",
        "//service/llvm/ir",
        "@conda//:llvm",
    ],
)

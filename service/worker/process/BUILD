load("//bazel:package.bzl", "cc_package")

# What runs inside a worker. Every shared library that this links makes each fork() dearer.
cc_package(
    name = "process",
    linkopts = ["-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"],  # For heap.cc.
    visibility = ["//visibility:public"],
    deps = [
        "//service/env",
        "//service/env/shared",
        "//service/policy",
        "//service/worker:protocol",
        "@conda//:seccomp",
        "@conda//:xxhash",
    ],
)

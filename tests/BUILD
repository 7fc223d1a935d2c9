cc_binary(
    name = "faulty_backend",
    srcs = ["faulty_backend.cc"],
    deps = [
        "//service/env",
        "//service/worker/process",
    ],
)

cc_binary(
    name = "faulty_backend",
    srcs = ["faulty_backend.cc"],
    deps = [
        "//service/env",
        "//service/worker:protocol",
        "//service/worker/process",
    ],
)

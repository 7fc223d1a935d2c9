load(":precompiled.bzl", "precompiled_headers")

package(default_visibility = ["//visibility:public"])

exports_files(["conda.BUILD"])

# Reading these takes most of a unit's time. cc_package chooses the set that suits a package.

_STANDARD = [
    "algorithm",
    "chrono",
    "deque",
    "filesystem",
    "fstream",
    "functional",
    "map",
    "memory",
    "optional",
    "random",
    "ranges",
    "set",
    "span",
    "sstream",
    "variant",
]

_ABSEIL = _STANDARD + [
    "coroutine",
    "future",
    "thread",
    "absl/container/flat_hash_map.h",
    "absl/container/flat_hash_set.h",
    "absl/functional/any_invocable.h",
    "absl/strings/str_cat.h",
    "absl/strings/str_format.h",
    "absl/strings/str_join.h",
    "absl/strings/str_replace.h",
    "absl/strings/str_split.h",
    "absl/synchronization/mutex.h",
    "nlohmann/json.hpp",
    "spdlog/spdlog.h",
]

precompiled_headers(
    name = "standard",
    headers = _STANDARD,
)

precompiled_headers(
    name = "abseil",
    headers = _ABSEIL,
    deps = ["@conda//:spdlog"],
)

precompiled_headers(
    name = "grpc",
    headers = _ABSEIL + [
        "google/protobuf/generated_message_reflection.h",
        "google/protobuf/generated_message_tctable_impl.h",
        "google/protobuf/map_field.h",
        "google/protobuf/message.h",
        "google/protobuf/wire_format.h",
        "grpcpp/grpcpp.h",
        "grpcpp/impl/proto_utils.h",
    ],
    deps = ["@conda//:spdlog"],
)

precompiled_headers(
    name = "llvm",
    headers = _STANDARD + [
        "llvm/IR/IRBuilder.h",
        "llvm/IR/InstIterator.h",
        "llvm/IR/IntrinsicInst.h",
        "llvm/IR/Verifier.h",
        "llvm/Analysis/TargetTransformInfo.h",
        "llvm/Passes/PassBuilder.h",
        "llvm/Target/TargetMachine.h",
    ],
)

"""The shape that most packages have: one library, and the unit tests that sit beside it."""

def _one_unit(name, sources):
    """Makes a source file that includes all of `sources`, and gives its name."""
    lines = ['#include "{}/{}"  // NOLINT'.format(native.package_name(), each) for each in sources]
    native.genrule(
        name = name + "_unit",
        outs = [name + ".unit.cc"],
        cmd = "printf '%s\\n' '{}' >$@".format("' '".join(lines)),
    )
    return name + ".unit.cc"

def precompiled_for(deps):
    """Gives the attributes with which a target that has `deps` starts from precompiled headers.

    Args:
      deps: The target's dependencies, which say which set of headers suits it.

    Returns:
      Keyword arguments for cc_library.
    """
    sets = [
        ("llvm", ["@conda//:llvm", "//service/backends/llvm/ir"]),
        ("grpc", ["@conda//:grpc", "//proto:gym", "//client/connection"]),
        ("abseil", ["@conda//:abseil", "//service/base/async"]),
        ("standard", deps),
    ]
    chosen = [name for name, signs in sets if any([each in deps for each in signs])]
    label = "//bazel:" + chosen[0]
    return {
        "additional_compiler_inputs": [label],
        "copts": ["-include-pch", "$(location {})".format(label)],
    }

def cc_package(
        name,
        deps,
        visibility,
        exclude = [],
        testonly = False,
        test_deps = [],
        test_data = []):
    """Makes a library of the package's sources, and one Catch2 binary of its *_test.cc files.

    Each of the two is compiled as one unit, because reading headers takes most of the time that a
    file takes alone. So names in unnamed namespaces must differ within a package.

    Args:
      name: The library. The tests are name_test.
      deps: The library's dependencies.
      visibility: The layers that may use the library.
      exclude: Sources that belong to other targets.
      testonly: Whether only tests may use it.
      test_deps: What only the tests need.
      test_data: Files that the tests read.
    """
    tests = native.glob(["*_test.cc"], allow_empty = True)
    sources = native.glob(["*.cc"], exclude = exclude + tests)
    native.cc_library(
        name = name,
        srcs = [_one_unit(name, sources)],
        hdrs = native.glob(["*.h"], exclude = exclude),
        textual_hdrs = sources + native.glob(["*.def"], allow_empty = True),
        linkstatic = True,
        testonly = testonly,
        visibility = visibility,
        deps = deps,
        **precompiled_for(deps)
    )
    if tests:
        native.cc_library(
            name = name + "_test_cases",
            srcs = [_one_unit(name + "_test", tests)],
            textual_hdrs = tests,
            alwayslink = True,
            linkstatic = True,
            testonly = True,
            deps = [name, "@conda//:catch2"] + deps + test_deps,
            **precompiled_for(deps + test_deps)
        )
        native.cc_test(name = name + "_test", data = test_data, deps = [name + "_test_cases"])

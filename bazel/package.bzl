"""The shape that most packages have: one library, and the unit tests that sit beside it."""

def cc_package(name, deps, visibility, exclude = [], linkopts = [], test_deps = [], test_data = []):
    """Makes a library of the package's sources, and one Catch2 binary of its *_test.cc files.

    Args:
      name: The library. The tests are name_test.
      deps: The library's dependencies.
      visibility: The layers that may use the library.
      exclude: Sources that belong to other targets.
      linkopts: For every program that uses the library.
      test_deps: What only the tests need.
      test_data: Files that the tests read.
    """
    tests = native.glob(["*_test.cc"], allow_empty = True)
    native.cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = exclude + tests),
        hdrs = native.glob(["*.h"], exclude = exclude),
        textual_hdrs = native.glob(["*.def"], allow_empty = True),
        linkopts = linkopts,
        linkstatic = True,
        visibility = visibility,
        deps = deps,
    )
    if tests:
        native.cc_test(
            name = name + "_test",
            srcs = tests,
            data = test_data,
            deps = [name, "@conda//:catch2"] + deps + test_deps,
        )

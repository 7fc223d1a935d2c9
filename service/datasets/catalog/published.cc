#include "service/datasets/catalog/published.h"

#include "service/base/names.h"

namespace optgym {
namespace {

using enum Published::Layout;

PinnedFile Hosted(const std::string& file, const char* sha256) {
  return {"https://dl.fbaipublicfiles.com/compiler_gym/" + file, sha256};
}

PinnedFile Llvm10(const std::string& file, const char* sha256) {
  return Hosted("llvm_bitcodes-10.0.0-" + file, sha256);
}

PinnedFile GitHub(const std::string& path, const char* sha256) {
  return {"https://github.com/" + path, sha256};
}

// The addresses, checksums and folders are those of CompilerGym's source, for Linux.
// NOLINTNEXTLINE(readability-function-size): a table.
std::vector<Published> Table() {
  return {
      {"anghabench-v1", "C functions from GitHub.", "train", kC,
       "AnghaBench-d8034ac8562b8c978376008f4b33df01b8887b19",
       GitHub("brenocfg/AnghaBench/archive/d8034ac8562b8c978376008f4b33df01b8887b19.tar.gz",
              "85d068e4ce44f2581e3355ee7a8f3ccb92568e9f5bd338bc3a918566f3aff42f"),
       Llvm10("anghabench-v1-linux-manifest.bz2",
              "14df85f650199498cf769715e9f0d7841d09f9fa62a95b8ecc242bdaf227f33a")},
      {"blas-v0", "Linear algebra kernels.", "validation", kBitcode, "blas-v0",
       Llvm10("blas-v0.tar.bz2",
              "e724a8114709f8480adeb9873d48e426e8d9444b00cddce48e342b9f0f2b096d")},
      {"cbench-v1", "The cBench programs.", "test", kCbench, "cBench-v1",
       Llvm10("cBench-v1-linux.tar.bz2",
              "601fff3944c866f6617e653b6eb5c1521382c935f56ca1f36a9f5cf1a49f3de5"),
       std::nullopt,
       Hosted("cBench-v0-runtime-data.tar.bz2",
              "a1b5b5d6b115e5809ccaefc2134434494271d184da67e2ee43d7f84d07329055")},
      {"chstone-v0", "The CHStone programs for high-level synthesis.", "test", kChstone,
       "patmos_HLS-e62d878ceb91e5a18007ca2e0a9602ee44ff7d59/benchmarks/CHStone",
       GitHub("ChrisCummins/patmos_HLS/archive/e62d878ceb91e5a18007ca2e0a9602ee44ff7d59.tar.gz",
              "f7acab9d3c3dc7b971e62c8454bc909d84bddb6d0a96378e41beb94231739acb")},
      {"clgen-v0", "Synthetic OpenCL kernels.", "train", kOpenCl, "clgen-1000/kernels",
       GitHub("ChrisCummins/paper-synthesizing-benchmarks/raw/"
              "e45b6dffe9998f612624f05a6c4878ab4bcc84ec/data/clgen-1000.tar.bz2",
              "0bbd1b737f2537305e4db09b2971a5fa848b7c3a978bff6b570f45d1a488a72c"),
       Llvm10("clgen-v0-manifest.bz2",
              "d2bbc1da5a24a8cb03b604d1d8e59227b33bdfcd964ebe741ca8339f1c8d65cc")},
      {"github-v0", "C and C++ modules from GitHub.", "train", kBitcode, "github-v0",
       Llvm10("github-v0.tar.bz2",
              "880269dd7a5c2508ea222a2e54c318c38c8090eb105c0a87c595e9dd31720764"),
       Llvm10("github-v0-linux-manifest.bz2",
              "aede9ca78657b4694ada9a4592d93f0bbeb3b3bd0fff3b537209850228480d3b")},
      {"jotaibench-v0", "C functions from GitHub, with drivers.", "train", kC,
       "jotaibench/jotaibench-v0",
       GitHub("ChrisCummins/jotai-benchmarks/raw/ca26ccd27afecf38919c1e101c64e3cc17e39631/"
              "benchmarks/jotaibench.bz2",
              "b5a51af3d4e2f77a66001635ec64ed321e0ece19873c4a888040859af7556401"),
       Llvm10("jotaibench-v0.bz2",
              "ac4ee456e52073964d472d3e3969058b2f3052f8a4b402719013a3c603eb4b62")},
      {"linux-v0", "Modules of the Linux kernel.", "train", kBitcode, "linux-v0",
       Llvm10("linux-v0.tar.bz2",
              "a1ae5c376af30ab042c9e54dc432f89ce75f9ebaee953bc19c08aff070f12566"),
       Llvm10("linux-v0-linux-manifest.bz2",
              "32ceb8576f683798010816ac605ee496f386ddbbe64be9e0796015d247a73f92")},
      {"mibench-v1", "The MiBench embedded programs.", "test", kBitcode, "mibench-v1",
       Llvm10("mibench-v1.tar.bz2",
              "795b80d3198bc96e394823a4cb294d256845beffccce52fea0e3446395212bb5")},
      {"npb-v0", "The NAS Parallel Benchmarks.", "validation", kBitcode, "npb-v0",
       Llvm10("npb-v0.tar.bz2",
              "793ac2e7a4f4ed83709e8a270371e65b724da09eaa0095c52e7f4209f63bb1f2")},
      {"opencv-v0", "Modules of OpenCV.", "train", kBitcode, "opencv-v0",
       Llvm10("opencv-v0.tar.bz2",
              "003df853bd58df93572862ca2f934c7b129db2a3573bcae69a2e59431037205c")},
      {"poj104-v1", "Students' solutions to 104 problems.", "train", kPoj104, "ProgramData",
       Llvm10("poj104-v1.tar.gz",
              "c0b8ef3ee9c9159c882dc9337cb46da0e612a28e24852a83f8a1cd68c838f390"),
       Llvm10("poj104-v1-linux-manifest.bz2",
              "ee6253ee826e171816105e76fa78c0d3cbd319ef66e10da4bcf9cf8a78e12ab9")},
      {"tensorflow-v0", "Modules of TensorFlow.", "train", kBitcode, "tensorflow-v0",
       Llvm10("tensorflow-v0.tar.bz2",
              "f77dd1988c772e8359e1303cc9aba0d73d5eb27e0c98415ac3348076ab94efd1")},
  };
}

}  // namespace

const std::vector<Published>& PublishedDatasets() {
  static const std::vector<Published> table = Table();
  return table;
}

std::vector<std::string> InstallableNames() {
  std::vector<std::string> names = NamesOf(PublishedDatasets());
  names.insert(names.end(), kDebianDatasets.begin(), kDebianDatasets.end());
  return names;
}

}  // namespace optgym

#include "client/cc/link_build.h"

#include <iostream>

#include "absl/strings/str_join.h"
#include "client/cc/link_inputs.h"
#include "client/cc/lto_link.h"
#include "client/cc/sizes.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

// Gives what the linker said, or nothing if there was no bitcode.
Result<std::optional<std::string>> LinkInTwo(Policies& policies,
                                             const std::vector<Decider*>& deciders,
                                             const DriverJob& job, const std::string& level,
                                             const fs::path& folder) {
  const bool by_lld = deciders.front()->env->spec.stage != Stage::kOptimiser;
  OPTGYM_ASSIGN(const std::optional<LtoLink> link,
                LtoLink::Resolve(job.words(), folder, /*optimise=*/by_lld));
  if (!link) return {std::nullopt};
  const Options& own = deciders.front()->options;
  const Commission commission{{.name = job.output(), .is_link = true},
                              {.files = {{.name = link->module().filename(),
                                          .path = link->module(),
                                          .flags = link->LlvmFlags(),
                                          .prepared = true}},
                               .for_build = true,
                               .link = link->Kind()},
                              {{"level", own.contains("level") ? own.at("level") : level},
                               {"tool", "clang"},
                               {"optimize", "false"},
                               {"strip", "false"},
                               {"codegen", "addrsig"}},
                              kObjectObservation};
  OPTGYM_ASSIGN(const Product product, policies.Play(deciders, commission));
  // The link that lld would have made gives its messages, and a size to beat.
  const bool compares = deciders.front()->KeepsTheSmaller();
  if (product.warned || compares) OPTGYM_TRY(Spawn(job.words()));
  const Result<int64_t> stock = compares ? SizeOf(job.output()) : 0;
  const fs::path object = folder / (fs::path(job.output()).filename().native() + ".lto.o");
  OPTGYM_TRY(WriteFile(object, product.bytes));
  OPTGYM_ASSIGN(const int status, Spawn(link->Command(object), {.errors = folder / "log"}));
  OPTGYM_ASSIGN(std::string said, ReadFile(folder / "log"));
  if (status != 0) return Error{Code::kFailedPrecondition, "BUILD_FAILED", said};
  const Result<int64_t> ours = compares ? SizeOf(job.output()) : 0;
  if (!stock.ok() || !ours.ok() || *stock < *ours)
    OPTGYM_TRY(Spawn(job.words(), {.errors = folder / "log"}));
  return {product.warned || compares ? "" : std::move(said)};
}

}  // namespace

Result<int> LinkProgram(Policies& policies, const DriverJob& job, const std::string& level,
                        const fs::path& folder) {
  const Part part{.name = job.output(), .is_link = true};
  if (!policies.Cover(part)) return Spawn(job.words());
  OPTGYM_ASSIGN(const std::vector<LinkInput> inputs, FindLinkInputs(WithPlainInputs(job.words())));
  if (std::ranges::none_of(inputs, &LinkInput::HasBitcode)) return Spawn(job.words());
  OPTGYM_ASSIGN(const std::vector<Decider*> deciders, policies.For(part));
  std::string cause = "of " + absl::StrJoin(LtoLink::NotUnderstood(job.words()), " ");
  if (cause == "of ") {
    const Result<std::optional<std::string>> said =
        LinkInTwo(policies, deciders, job, level, folder);
    if (said.ok() && !*said) return Spawn(job.words());
    if (said.ok()) {
      std::cerr << **said;
      return 0;
    }
    const Error& error = said.error();
    const bool may_give_up =
        deciders.front()->KeepsTheSmaller() && error.code != Code::kInvalidArgument;
    if (!IsDiagnostic(error) && error.reason != "BAD_FLAG" && !may_give_up) return error;
    cause = "the program does not link with it: " + error.message;
  }
  // If the fault is the program's own, this says so.
  OPTGYM_ASSIGN(const int status, Spawn(job.words()));
  if (status == 0) deciders.front()->Warn(part, "is not used, because " + cause);
  return status;
}

}  // namespace optgym

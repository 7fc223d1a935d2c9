#include "client/cc/policies.h"

#include <curl/curl.h>

#include <cstring>
#include <iostream>

#include "absl/strings/match.h"
#include "client/cc/recipe_decider.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/env/models.h"
#include "service/sandbox/installation.h"

namespace optgym {
namespace {

Error Blaming(const std::string& name, Error error) {
  error.message = name + ": " + error.message;
  return error;
}

std::string PathOf(const std::string& where) {
  if (!where.starts_with("file://")) return where;
  const std::unique_ptr<char, void (*)(void*)> path(
      curl_easy_unescape(nullptr, where.c_str() + std::strlen("file://"), 0, nullptr), curl_free);
  return path.get();
}

// The names of goals come before files, since a build may well make a program of such a name.
fs::path FileOf(const std::string& where) {
  const fs::path models = Installation::OfThisProgram().Models();
  if (where == "size") return models / "size-v1.json";
  if (where == "speed") return models / "speed-v1.onnx";
  for (const char* ending : {".onnx", ".json"}) {
    const Result<std::string> shipped = FindModel({models}, where, ending);
    if (shipped.ok() && !IsFile(where)) return *shipped;
  }
  return where;
}

Status ParseJson(std::string_view text, NamedPolicy& policy) {
  if (SizeRecipe::IsOne(text)) {
    OPTGYM_ASSIGN(policy.recipe, SizeRecipe::Parse(text));
  } else {
    OPTGYM_ASSIGN(policy.sequences, Sequences::Parse(text));
  }
  return {};
}

}  // namespace

Result<NamedPolicy> NamedPolicy::Read(bool is_server, const std::string& where) {
  NamedPolicy policy{is_server, is_server ? where : PathOf(where)};
  if (is_server) return policy;
  policy.file = FileOf(policy.where);
  const Result<std::string> bytes = ReadFile(policy.file);
  // Even where it would not act, since the policy says which compiler is meant.
  if (!bytes.ok()) {
    return Blaming(policy.name(),
                   {Code::kNotFound, "UNKNOWN_MODEL",
                    bytes.error().message + "; give `size`, `speed`, a policy's file, or a "
                                            "name from docs/policies.md"});
  }
  if (bytes->empty())
    return Blaming(policy.name(), {Code::kInvalidArgument, "BAD_MODEL", "the file is empty"});
  const Status parsed = Sequences::IsOne(*bytes) ? ParseJson(*bytes, policy) : Status();
  if (!parsed.ok()) return Blaming(policy.name(), parsed.error());
  return policy;
}

std::string NamedPolicy::name() const {
  return (is_server ? "policy server " : "policy ") + Quote(where);
}

bool NamedPolicy::Covers(const Part& part) const {
  if (!sequences) return !part.is_for_lto;
  return part.is_link ? !sequences->link.moves.empty() : sequences->Find(part.name) != nullptr;
}

Status Policies::Load() {
  const std::vector<std::string> folders = {Installation::OfThisProgram().Models(), folder_};
  OPTGYM_ASSIGN(const Extensions extensions, Extensions::OfThisProcess());
  OPTGYM_ASSIGN(backend_, LocalBackend::Start(extensions, folders));
  for (const NamedPolicy& policy : named_) {
    Result<std::unique_ptr<Decider>> made =
        policy.sequences   ? SequencesDecider(*backend_, *policy.sequences)
        : policy.recipe    ? RecipeDecider(*backend_, *policy.recipe, folder_)
        : policy.is_server ? ServerDecider(*backend_, policy.where)
                           : ModelDecider(*backend_, policy.file, folder_);
    if (!made.ok()) return Blaming(policy.name(), made.error());
    if (policy.recipe && named_.size() > 1)
      return BadFlag(policy.name() +
                     " optimises and generates the code, so it must be the only policy");
    if (!deciders_.empty() && deciders_.back()->env->spec.stage == Stage::kCodeGenerator)
      return BadFlag(deciders_.back()->name + " generates the code, so it must be the last policy");
    Decider& decider = *deciders_.emplace_back(std::move(*made));
    decider.name = policy.name();
    const std::string& ours = decider.env->spec.compiler_version;
    if (!decider.compiler_version.empty() && decider.compiler_version != ours) {
      std::cerr << "optgym: warning: " << decider.name << " was made with "
                << decider.compiler_version << ", and this is " << ours
                << (absl::StrContains(decider.compiler_version, " with ")
                        ? "; give the same --pass-plugin, or search again\n"
                        : ", so it may gain less; search again\n");
    }
  }
  return {};
}

Result<std::vector<Decider*>> Policies::For(const Part& part) {
  std::vector<Decider*> covering;
  for (size_t i = 0; i < named_.size(); ++i) {
    if (!named_[i].Covers(part)) continue;
    if (!backend_) OPTGYM_TRY(Load());
    covering.push_back(deciders_[i].get());
  }
  return covering;
}

Result<Product> Policies::Play(const std::vector<Decider*>& deciders,
                               const Commission& commission) {
  Product product;
  for (Decider* decider : deciders) {
    if (decider != deciders.front())
      OPTGYM_TRY(WriteFile(commission.program.files.front().path, product.bytes));
    const Status status =
        decider->Make(*backend_, commission,
                      decider == deciders.back() ? commission.product : "Bitcode", product);
    if (!status.ok()) return Blaming(commission.part.name + ": " + decider->name, status.error());
  }
  return product;
}

bool IsDiagnostic(const Error& error) {
  return error.reason == "CODEGEN_FAILED" || error.reason == "PASS_ERROR" ||
         error.reason == "BUILD_FAILED";
}

}  // namespace optgym

#ifndef OPTGYM_CLIENT_CC_POLICIES_H_
#define OPTGYM_CLIENT_CC_POLICIES_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cc/decider.h"
#include "client/cc/recipe.h"

namespace optgym {

// A policy as a command line names it.
struct NamedPolicy {
  // Finds the file, and parses it if it is JSON. A `file:` URI spells a path with no space in it.
  static Result<NamedPolicy> Read(bool is_server, const std::string& where);

  std::string name() const;
  // Whether it has anything to say about `part`. If not, that is left to clang.
  bool Covers(const Part& part) const;

  bool is_server = false;
  std::string where;  // As the user has it: a file, a shipped policy's name, or an address.
  fs::path file;      // Empty for a server.
  std::optional<Sequences> sequences;
  std::optional<SizeRecipe> recipe;
};

// The policies of one command, with the backend that they play in. It owns both; the caller keeps
// `folder`, which is for scratch files. For one thread.
class Policies {
 public:
  Policies(std::vector<NamedPolicy> named, fs::path folder)
      : named_(std::move(named)), folder_(std::move(folder)) {}

  bool Cover(const Part& part) const {
    return std::ranges::any_of(named_, [&](const NamedPolicy& each) { return each.Covers(part); });
  }
  // Those that cover `part`, in order. The backend is started only if there is one.
  Result<std::vector<Decider*>> For(const Part& part);

  // Has each decider play one episode on what the one before it has made.
  Result<Product> Play(const std::vector<Decider*>& deciders, const Commission& commission);

 private:
  Status Load();

  const std::vector<NamedPolicy> named_;
  const fs::path folder_;
  std::unique_ptr<LocalBackend> backend_;
  std::vector<std::unique_ptr<Decider>> deciders_;
};

// Whether it is LLVM's complaint about the program, which clang can put better.
bool IsDiagnostic(const Error& error);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_POLICIES_H_

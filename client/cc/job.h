#ifndef OPTGYM_CLIENT_CC_JOB_H_
#define OPTGYM_CLIENT_CC_JOB_H_

#include <optional>
#include <string>
#include <vector>

#include "service/base/files/files.h"
#include "service/env/compilation_session.h"

namespace optgym {

// One of the commands into which clang's driver turns its arguments. It owns its words and never
// changes, so any thread may use it.
class DriverJob {
 public:
  // Reads a line of `clang -###`. Nothing if it is no command.
  static std::optional<DriverJob> Read(std::string_view line);

  const std::vector<std::string>& words() const { return words_; }

  // Whether it turns a source file into an object, assembly or IR.
  bool Compiles() const;
  bool Assembles() const { return Has("-cc1as"); }
  bool Links() const;
  bool LinksWithLld() const;
  std::string output() const { return After("-o"); }
  // The same job with another output.
  DriverJob Into(const fs::path& output) const;

  // The methods below are only for a job that compiles.
  const std::string& source() const { return words_.back(); }
  std::string triple() const { return After("-triple"); }
  // Whether it leaves the code to the link.
  bool IsForLto() const { return Has("-flto=full") || Has("-flto=thin"); }
  // As in "Oz". Empty where it does not optimise.
  std::string level() const;
  // The observation that is its output, or "" for IR.
  std::string product() const;
  // The flags that might not reach the result if `env` took its part of the job. Most are as
  // `clang -cc1` has them.
  std::vector<std::string> NotUnderstoodBy(const EnvSpec& env) const;
  // The options that make an environment do as this job would. Each environment knows only some of
  // them.
  Options options() const;

  // The job's first part, to bitcode, and its last, from optimised bitcode.
  std::vector<std::string> Front(const fs::path& bitcode, bool optimise) const;
  std::vector<std::string> Back(const fs::path& bitcode) const;

 private:
  bool Has(std::string_view flag) const;
  std::string After(std::string_view flag) const;
  bool Unrolls() const;
  // The flags with which it vectorises or unrolls other than its level does.
  std::vector<std::string> OwnTuning() const;

  std::vector<std::string> words_;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_JOB_H_

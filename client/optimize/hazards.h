#ifndef OPTGYM_CLIENT_OPTIMIZE_HAZARDS_H_
#define OPTGYM_CLIENT_OPTIMIZE_HAZARDS_H_

#include <map>
#include <set>
#include <string>

#include "client/optimize/replay.h"
#include "client/optimize/report.h"

namespace optgym::optimize {

// The ways in which a stock choice is known to break a build, and no test need notice. It is a
// value.
class Hazards {
 public:
  // `blank` is the policy that changes nothing.
  static Result<Hazards> Of(const Project& project, Replay& replay, const Sequences& blank);

  // Spares the files whose own flags ask for something that a choice would undo.
  void SpareFiles(BuildChoices& choices) const;

  // A choice that no file can have.
  std::optional<Dropped> Ban() const;

  // A symbol that the source has placed in a section, and that `binary` has lost. Only a linker
  // script or the hardware may refer to such a one. Nothing if there is none.
  struct Loss {
    std::string symbol;
    std::string file;  // Empty if it is from no C or C++ file.
  };
  Result<std::optional<Loss>> FindLoss(const fs::path& binary) const;

  // What SpareFiles does, for the user.
  const std::vector<Dropped>& spared() const { return spared_; }

 private:
  std::vector<Dropped> spared_;
  std::map<std::string, std::string> placed_;  // Those in the first binary, with their files.
  std::string bare_section_;
};

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_HAZARDS_H_

#ifndef OPTGYM_CLIENT_SEARCH_STAGE_H_
#define OPTGYM_CLIENT_SEARCH_STAGE_H_

#include <functional>

#include "client/search/choices.h"

namespace optgym::search {

// One part of the strategy `joint`. It proposes trials, and keeps the best choices that it has
// seen. Several trials run at once, so results come in any order. For one thread at a time.
class Stage {
 public:
  struct Trial {
    Kind kind;
    Choices choices;
    int64_t scores = 1;  // How many separate choices the result will judge. 0 to confirm some.
    // Gets the result, and the seconds that it took.
    std::function<void(Parts, double)> learn;
  };

  virtual ~Stage() = default;

  // Nothing if it must first learn more results, or has nothing more to try.
  virtual std::optional<Trial> Next() = 0;
  // The same, but only to confirm gains that are known from other trials.
  virtual std::optional<Trial> NextToConfirm() = 0;

  virtual const Weighed& best() const = 0;
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_STAGE_H_

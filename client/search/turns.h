#ifndef OPTGYM_CLIENT_SEARCH_TURNS_H_
#define OPTGYM_CLIENT_SEARCH_TURNS_H_

#include <optional>
#include <vector>

namespace optgym::search {

// Shares a search's time between programs, by what each may still gain. Each gets a first turn, and
// the rest goes to whichever has lately gained most for its time. It is a plain value.
class Turns {
 public:
  struct Turn {
    size_t program;
    double seconds;
  };

  Turns(size_t programs, double seconds_each);

  // Nothing once the time has been given out.
  std::optional<Turn> Next();
  // Follows each turn. A program that gets no such call gets no other turn.
  void Note(const Turn& turn, double baseline, double best);

 private:
  struct Account {
    double seconds = 0;
    double gain = 0;
    double prospect = -1;  // The gain for each second that another turn may bring.
  };

  std::vector<Account> accounts_;
  size_t begun_ = 0;
  double first_;  // The length of a first turn.
  double left_;   // After all those.
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_TURNS_H_

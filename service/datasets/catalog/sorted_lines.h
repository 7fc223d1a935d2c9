#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_SORTED_LINES_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_SORTED_LINES_H_

#include <string_view>

namespace optgym {

// A place in a text of `key TAB value NEWLINE` lines that are sorted by the key's bytes. It borrows
// the text. For one thread.
class SortedLines {
 public:
  // At the first line whose key is not below `key`, found by binary search.
  SortedLines(std::string_view text, std::string_view key);

  bool done() const { return rest_.empty(); }
  std::string_view key() const;
  std::string_view value() const;
  void Next();

 private:
  std::string_view rest_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_SORTED_LINES_H_

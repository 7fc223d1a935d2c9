// An inverted index of generated documents, built from standard strings, maps and vectors.
#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness.h"

namespace {

using Postings = std::vector<int>;

std::string RandomWord(Rng* rng) {
  static constexpr std::string_view kSyllables[] = {"ka", "lo", "min", "ru", "se", "tor", "u"};
  std::string word;
  for (int n = 1 + rng_below(rng, 3); n > 0; n--) word += kSyllables[rng_below(rng, 7)];
  return word;
}

class Index {
 public:
  // Documents must come in increasing order, with a space after each word.
  void Add(int document, std::string_view text) {
    while (!text.empty()) {
      size_t end = text.find(' ');
      Postings& postings = postings_[std::string(text.substr(0, end))];
      if (postings.empty() || postings.back() != document) postings.push_back(document);
      text.remove_prefix(end + 1);
    }
  }

  Postings WithBoth(const std::string& first, const std::string& second) const {
    auto a = postings_.find(first);
    auto b = postings_.find(second);
    Postings both;
    if (a == postings_.end() || b == postings_.end()) return both;
    std::set_intersection(a->second.begin(), a->second.end(), b->second.begin(), b->second.end(),
                          std::back_inserter(both));
    return both;
  }

  std::vector<std::pair<size_t, std::string_view>> ByFrequency() const {
    std::vector<std::pair<size_t, std::string_view>> ranking;
    ranking.reserve(postings_.size());
    for (const auto& [word, postings] : postings_) ranking.emplace_back(postings.size(), word);
    std::sort(ranking.rbegin(), ranking.rend());
    return ranking;
  }

 private:
  std::map<std::string, Postings> postings_;
};

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t hits = 0;
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    std::vector<std::string> documents(200);
    Index index;
    for (int id = 0; id < 200; id++) {
      for (int n = 0; n < 40; n++) documents[id] += RandomWord(&rng) + ' ';
      index.Add(id, documents[id]);
    }
    for (int query = 0; query < 200; query++) {
      std::string first = RandomWord(&rng);
      for (int id : index.WithBoth(first, RandomWord(&rng))) {
        check(documents[id].find(first) != std::string::npos, "a hit contains the word");
        hits++;
      }
    }
    for (auto [count, word] : index.ByFrequency()) {
      sum = mix_bytes(mix(sum, count), word.data(), word.size());
    }
  }
  report("hits", hits);
  report("checksum", sum);
  return 0;
}

#include "service/worker/process/self_image.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <string>

#include "service/worker/process/heap.h"
#include "service/worker/process/last_words.h"
#include "service/worker/process/memory.h"

namespace optgym {
namespace {

std::map<int, std::string> texts;
std::array<volatile char, 40'000> table;  // Only loads write to it, so its pages stay watched.

// Texts of many sizes, and as much freed memory again.
void Fill(char letter, int count) {
  texts.clear();
  for (int i = 0; i < 2 * count; ++i) texts[i].assign(i == 7 ? 3'000'000 : i * 37 % 3000, letter);
  texts.erase(texts.find(count), texts.end());
}

bool Holds(char letter, int count) {
  return std::ssize(texts) == count && std::ranges::all_of(texts, [&](const auto& entry) {
           const auto& [i, text] = entry;
           return text == std::string(i == 7 ? 3'000'000 : i * 37 % 3000, letter);
         });
}

bool InFork(auto check) {
  if (fork() == 0) {
    NoteSharedPages();
    LeaveParentsPages();
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  return status == 0;
}

TEST_CASE("A fork takes on the images of others, in any order") {
  CHECK(InFork([] {
    InstallLastWords({.memory_bytes = 1 << 30});
    PrepareMemory();
    AllowImages();
    const std::array files{memfd_create("a", 0), memfd_create("b", 0), memfd_create("c", 0)};
    for (const int which : {0, 1, 2}) {
      InFork([&] {
        Fill(static_cast<char>('a' + which), 100 << which);
        table[20'000] = static_cast<char>(which);
        SaveImage(files.at(which));
        return true;
      });
    }
    return InFork([&] {
      return std::ranges::all_of(std::array{2, 0, 1, 1, 2, 0}, [&](int which) {
        LoadImage(files.at(which));
        const bool loaded =
            Holds(static_cast<char>('a' + which), 100 << which) && table[20'000] == which;
        Fill('x', 500);
        return loaded && Holds('x', 500);
      });
    });
  }));
}

TEST_CASE("A process fits an image only while it is small, and has loaded no library") {
  CHECK_FALSE(FitsImage());
  CHECK(InFork([] {
    PrepareMemory();
    AllowImages();
    return FitsImage() &&
           InFork([] { return dlopen("libresolv.so.2", RTLD_NOW) != nullptr && !FitsImage(); }) &&
           InFork([] {
             while (HeapBytes() <= 12 << 20) texts[std::ssize(texts)].assign(6000, 'x');
             texts.clear();
             return FitsImage();
           }) &&
           InFork([] {
             texts[0].assign(20 << 20, 'x');
             return !FitsImage();
           });
  }));
}

}  // namespace
}  // namespace optgym

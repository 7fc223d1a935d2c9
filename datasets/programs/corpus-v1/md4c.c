// Turns Markdown into HTML with MD4C.
#include "inputs.h"
#include "md4c-html.h"

enum { kRecords = 500 };

static void on_html(const char* text, unsigned size, void* sum) {
  *(uint64_t*)sum = mix(*(uint64_t*)sum, size > 0 ? text[0] + size : 0);
}

int main(int argc, char** argv) {
  static char text[100 * kRecords];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    size_t size =
        fill_records(&rng, text, "# Title\n\n",
                     "## Part %d\n\nThe *%s* is `%d`, and [so](x) is:\n\n- **%s** &amp; more\n\n",
                     kRecords, "End\n");
    check(md_html(text, size, on_html, &sum, MD_DIALECT_GITHUB, 0) == 0, "it converts");
  }

  report("checksum", sum);
  return 0;
}

// Packs rectangles into texture atlases with stb_rect_pack.
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

#include "harness.h"

enum { kSide = 400, kRects = 300 };

static int overlap(const stbrp_rect* a, const stbrp_rect* b) {
  return a->x < b->x + b->w && b->x < a->x + a->w && a->y < b->y + b->h && b->y < a->y + a->h;
}

int main(int argc, char** argv) {
  static stbrp_node nodes[kSide];
  static stbrp_rect rects[kRects];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < 6 * scale; round++) {
    // No two sizes are the same, so the result does not depend on how qsort breaks ties.
    for (int i = 0; i < kRects; i++) {
      rects[i].w = 1 + i % 10 * 4 + rng_below(&rng, 4);
      rects[i].h = 8 + i / 10;
    }
    stbrp_context context;
    stbrp_init_target(&context, kSide, kSide, nodes, kSide);
    stbrp_setup_heuristic(&context, round % 2);
    stbrp_pack_rects(&context, rects, kRects);
    for (const stbrp_rect* a = rects; a < rects + kRects; a++) {
      if (!a->was_packed) continue;
      for (const stbrp_rect* b = rects; b < a; b++) {
        check(!b->was_packed || !overlap(a, b), "no rectangles overlap");
      }
      sum = mix(sum, a->y * kSide + a->x);
    }
  }
  report("checksum", sum);
  return 0;
}

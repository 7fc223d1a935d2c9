// Huffman coding of skewed bytes: builds the tree, packs the bits and decodes them.
#include <string.h>

#include "harness.h"

enum { kSize = 40000, kSymbols = 64, kNodes = 2 * kSymbols - 1, kRoot = kNodes - 1 };

// Nodes below kSymbols are the leaves.
typedef struct {
  int weight;
  int merged;
  int child[2];
  uint32_t code;
  int length;
} Node;

static int take_lightest(Node* tree, int count) {
  int best = -1;
  for (int i = 0; i < count; i++) {
    if (!tree[i].merged && (best < 0 || tree[i].weight < tree[best].weight)) best = i;
  }
  tree[best].merged = 1;
  return best;
}

static void assign_codes(Node* tree, int node, uint32_t code, int length) {
  tree[node].code = code;
  tree[node].length = length;
  if (node < kSymbols) return;
  for (int bit = 0; bit < 2; bit++) {
    assign_codes(tree, tree[node].child[bit], code | (uint32_t)bit << length, length + 1);
  }
}

static void build_tree(Node* tree, const uint8_t* text) {
  for (int i = 0; i < kNodes; i++) tree[i] = (Node){.weight = i < kSymbols};
  for (int i = 0; i < kSize; i++) tree[text[i]].weight++;
  for (int node = kSymbols; node < kNodes; node++) {
    for (int bit = 0; bit < 2; bit++) {
      tree[node].child[bit] = take_lightest(tree, node);
      tree[node].weight += tree[tree[node].child[bit]].weight;
    }
  }
  assign_codes(tree, kRoot, 0, 0);
}

static int encode(const Node* tree, const uint8_t* text, uint8_t* out) {
  uint64_t pending = 0;
  int bits = 0;
  int size = 0;
  for (int i = 0; i < kSize; i++) {
    pending |= (uint64_t)tree[text[i]].code << bits;
    for (bits += tree[text[i]].length; bits >= 8; bits -= 8, pending >>= 8) {
      out[size++] = (uint8_t)pending;
    }
  }
  if (bits > 0) out[size++] = (uint8_t)pending;
  return size;
}

static void decode(const Node* tree, const uint8_t* packed, uint8_t* out) {
  unsigned bit = 0;
  for (int i = 0; i < kSize; i++) {
    int node = kRoot;
    for (; node >= kSymbols; bit++) node = tree[node].child[packed[bit / 8] >> bit % 8 & 1];
    out[i] = node;
  }
}

int main(int argc, char** argv) {
  static uint8_t text[kSize], packed[kSize], unpacked[kSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t bytes = 0;
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 0; i < kSize; i++) text[i] = rng_below(&rng, 1 + rng_below(&rng, kSymbols));
    Node tree[kNodes];
    build_tree(tree, text);
    int size = encode(tree, text, packed);
    decode(tree, packed, unpacked);
    check(memcmp(text, unpacked, kSize) == 0, "the round trip keeps the text");
    bytes += size;
    sum = mix_bytes(sum, packed, size);
  }
  report("bytes", bytes);
  report("checksum", sum);
  return 0;
}

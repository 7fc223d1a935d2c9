// Minimum spanning forests by Kruskal (radix sort) and Boruvka, both over union-find.
#include <string.h>

#include "harness.h"

enum { kNodes = 5000, kEdges = 20000 };

typedef struct {
  int from;
  int to;
  uint16_t weight;
} Edge;

// A negative entry marks a root and holds minus the size of its set.
static int parent[kNodes];

static int find(int node) { return parent[node] < 0 ? node : (parent[node] = find(parent[node])); }

// Joins the ends of `edge`. Returns its weight, or 0 if they were already joined.
static int join(const Edge* edge) {
  int a = find(edge->from);
  int b = find(edge->to);
  if (a == b) return 0;
  int large = parent[a] < parent[b] ? a : b;
  int small = a + b - large;
  parent[large] += parent[small];
  parent[small] = large;
  return edge->weight;
}

static void sort_by_byte(const Edge* in, Edge* out, int shift) {
  int start[257] = {0};
  for (int i = 0; i < kEdges; i++) start[(in[i].weight >> shift & 255) + 1]++;
  for (int i = 0; i < 256; i++) start[i + 1] += start[i];
  for (int i = 0; i < kEdges; i++) out[start[in[i].weight >> shift & 255]++] = in[i];
}

static int kruskal(Edge* edges) {
  static Edge scratch[kEdges];
  sort_by_byte(edges, scratch, 0);
  sort_by_byte(scratch, edges, 8);
  memset(parent, -1, sizeof parent);
  int weight = 0;
  for (int i = 0; i < kEdges; i++) weight += join(&edges[i]);
  return weight;
}

static int boruvka(const Edge* edges) {
  static const Edge* cheapest[kNodes];
  memset(parent, -1, sizeof parent);
  for (int weight = 0;;) {
    for (const Edge* edge = edges; edge < edges + kEdges; edge++) {
      int ends[2] = {find(edge->from), find(edge->to)};
      if (ends[0] == ends[1]) continue;
      for (int i = 0; i < 2; i++) {
        const Edge** best = &cheapest[ends[i]];
        if (*best == NULL || edge->weight < (*best)->weight) *best = edge;
      }
    }
    int added = 0;
    for (int node = 0; node < kNodes; node++) {
      if (cheapest[node] != NULL) added += join(cheapest[node]);
      cheapest[node] = NULL;
    }
    if (added == 0) return weight;
    weight += added;
  }
}

int main(int argc, char** argv) {
  static Edge edges[kEdges];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 0; i < kEdges; i++) {
      edges[i].from = rng_below(&rng, kNodes);
      edges[i].to = rng_below(&rng, kNodes);
      edges[i].weight = 1 + rng_below(&rng, 60000);
    }
    int weight = boruvka(edges);
    check(weight == kruskal(edges), "both forests weigh the same");
    sum = mix(sum, weight);
  }
  report("checksum", sum);
  return 0;
}

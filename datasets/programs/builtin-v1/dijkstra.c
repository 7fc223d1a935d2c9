// Dijkstra's shortest paths on a sparse graph, with an indexed binary heap.
#include "harness.h"

enum { kNodes = 4000, kDegree = 6, kUnreached = 1 << 30 };

typedef struct {
  int target;
  int weight;
} Edge;

static Edge edges[kNodes][kDegree];
static int distance[kNodes];
static int heap[kNodes];
static int slot_of[kNodes];
static int heap_size;

static void place(int node, int slot) {
  heap[slot] = node;
  slot_of[node] = slot;
}

static void sift_up(int node, int slot) {
  for (; slot > 0 && distance[heap[(slot - 1) / 2]] > distance[node]; slot = (slot - 1) / 2) {
    place(heap[(slot - 1) / 2], slot);
  }
  place(node, slot);
}

static int pop_nearest(void) {
  int nearest = heap[0];
  int node = heap[--heap_size];
  int slot = 0;
  for (int child = 1; child < heap_size; slot = child, child = 2 * child + 1) {
    if (child + 1 < heap_size && distance[heap[child + 1]] < distance[heap[child]]) child++;
    if (distance[heap[child]] >= distance[node]) break;
    place(heap[child], slot);
  }
  place(node, slot);
  return nearest;
}

static void relax(int node, int candidate) {
  if (candidate >= distance[node]) return;
  int slot = distance[node] == kUnreached ? heap_size++ : slot_of[node];
  distance[node] = candidate;
  sift_up(node, slot);
}

static void shortest_paths(int source) {
  for (int node = 0; node < kNodes; node++) distance[node] = kUnreached;
  relax(source, 0);
  while (heap_size > 0) {
    int node = pop_nearest();
    for (const Edge* e = edges[node]; e < edges[node] + kDegree; e++) {
      relax(e->target, distance[node] + e->weight);
    }
  }
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int node = 0; node < kNodes; node++) {
    for (int i = 0; i < kDegree; i++) {
      // The first edges form a ring, so every node can be reached.
      edges[node][i].target = i == 0 ? (node + 1) % kNodes : rng_below(&rng, kNodes);
      edges[node][i].weight = 1 + rng_below(&rng, 1000);
    }
  }
  uint64_t sum = 0;
  for (int query = 0; query < 3 * scale; query++) {
    shortest_paths(rng_below(&rng, kNodes));
    for (int node = 0; node < kNodes; node++) {
      for (const Edge* e = edges[node]; e < edges[node] + kDegree; e++) {
        check(distance[e->target] <= distance[node] + e->weight, "no edge is a shortcut");
      }
      sum = mix(sum, distance[node]);
    }
  }
  report("checksum", sum);
  return 0;
}

// Random insertions and removals in a heap-allocated AVL tree.
#include "harness.h"

enum { kKeys = 4096 };

typedef struct Node {
  struct Node* child[2];
  int key;
  int height;
} Node;

static int height(const Node* node) { return node == NULL ? 0 : node->height; }

static Node* update_height(Node* node) {
  int left = height(node->child[0]);
  int right = height(node->child[1]);
  node->height = 1 + (left > right ? left : right);
  return node;
}

// Makes the child on `side` the root of the subtree.
static Node* lift(Node* node, int side) {
  Node* root = node->child[side];
  node->child[side] = root->child[!side];
  root->child[!side] = update_height(node);
  return update_height(root);
}

static Node* rebalance(Node* node) {
  int lean = height(node->child[1]) - height(node->child[0]);
  if (abs(lean) < 2) return update_height(node);
  int side = lean > 0;
  Node* heavy = node->child[side];
  if (height(heavy->child[!side]) > height(heavy->child[side])) {
    node->child[side] = lift(heavy, !side);
  }
  return lift(node, side);
}

static Node* insert(Node* node, int key) {
  if (node == NULL) {
    node = malloc(sizeof *node);
    check(node != NULL, "there is memory");
    *node = (Node){.key = key, .height = 1};
  } else if (key != node->key) {
    int side = key > node->key;
    node->child[side] = insert(node->child[side], key);
  }
  return rebalance(node);
}

static Node* erase(Node* node, int key) {
  if (node == NULL) return NULL;
  int side = key >= node->key;
  if (key == node->key) {
    if (node->child[1] == NULL) {
      Node* rest = node->child[0];
      free(node);
      return rest;
    }
    const Node* successor = node->child[1];
    while (successor->child[0] != NULL) successor = successor->child[0];
    key = node->key = successor->key;
  }
  node->child[side] = erase(node->child[side], key);
  return rebalance(node);
}

// Checks a subtree whose keys must lie in [low, high) and returns its size.
static int audit(const Node* node, int low, int high, const uint8_t* present) {
  if (node == NULL) return 0;
  check(low <= node->key && node->key < high && present[node->key], "the keys are in order");
  check(abs(height(node->child[0]) - height(node->child[1])) < 2, "the tree is balanced");
  return 1 + audit(node->child[0], low, node->key, present) +
         audit(node->child[1], node->key + 1, high, present);
}

int main(int argc, char** argv) {
  static uint8_t present[kKeys];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  Node* root = NULL;
  int size = 0;
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 0; i < 12000; i++) {
      int key = rng_below(&rng, kKeys);
      int wanted = rng_below(&rng, 5) < 3;
      root = wanted ? insert(root, key) : erase(root, key);
      size += wanted - present[key];
      present[key] = wanted;
    }
    check(audit(root, 0, kKeys, present) == size, "no key is lost");
    sum = mix(mix(sum, size), root == NULL ? 0 : root->key);
  }
  report("height", height(root));
  report("checksum", sum);
  while (root != NULL) root = erase(root, root->key);
  return 0;
}

// Keyed hashers on the heap, with XXH3 secrets derived from a passphrase.
#include <stdlib.h>
#include <xxhash.h>

typedef struct {
  unsigned char secret[XXH3_SECRET_DEFAULT_SIZE];
  XXH3_state_t* state;
} Hasher;

void hasher_destroy(Hasher* hasher) {
  XXH3_freeState(hasher->state);
  free(hasher);
}

Hasher* hasher_create(const void* passphrase, size_t size) {
  Hasher* hasher = malloc(sizeof *hasher);
  if (hasher == NULL) return NULL;
  hasher->state = XXH3_createState();
  XXH3_generateSecret(hasher->secret, sizeof hasher->secret, passphrase, size);
  if (hasher->state == NULL) {
    hasher_destroy(hasher);
    return NULL;
  }
  XXH3_128bits_reset_withSecret(hasher->state, hasher->secret, sizeof hasher->secret);
  return hasher;
}

XXH128_hash_t hasher_append(Hasher* hasher, const void* data, size_t size) {
  XXH3_128bits_update(hasher->state, data, size);
  return XXH3_128bits_digest(hasher->state);
}

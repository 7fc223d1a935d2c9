// Compiles regular expressions to position automata and matches with sets of states.
// The syntax has letters, '.', '|', '*', '+', '?' and parentheses.
#include <string.h>

#include "harness.h"

typedef uint32_t States;  // One bit for each letter or dot of the pattern.

typedef struct {
  States first;
  States last;
  int nullable;
} Fragment;

typedef struct {
  const char* cursor;
  int positions;
  States follow[32];
  States accepting[256];  // The positions that accept each byte.
  Fragment whole;
} Regex;

static void connect(Regex* regex, States from, States to) {
  for (int i = 0; from != 0; i++, from >>= 1) {
    if (from & 1) regex->follow[i] |= to;
  }
}

static Fragment parse_choice(Regex* regex);

static Fragment parse_atom(Regex* regex) {
  int symbol = (unsigned char)*regex->cursor++;
  if (symbol == '(') {
    Fragment inner = parse_choice(regex);
    check(*regex->cursor++ == ')', "the parentheses balance");
    return inner;
  }
  States position = 1u << regex->positions++;
  for (int byte = 0; byte < 256; byte++) {
    if (symbol == '.' || symbol == byte) regex->accepting[byte] |= position;
  }
  return (Fragment){position, position, 0};
}

static Fragment parse_repeat(Regex* regex) {
  Fragment atom = parse_atom(regex);
  for (; strspn(regex->cursor, "*+?") > 0; regex->cursor++) {
    if (*regex->cursor != '?') connect(regex, atom.last, atom.first);
    if (*regex->cursor != '+') atom.nullable = 1;
  }
  return atom;
}

static Fragment parse_sequence(Regex* regex) {
  Fragment left = {0, 0, 1};
  while (strcspn(regex->cursor, "|)") > 0) {
    Fragment right = parse_repeat(regex);
    connect(regex, left.last, right.first);
    if (left.nullable) left.first |= right.first;
    left.last = right.last | (right.nullable ? left.last : 0);
    left.nullable &= right.nullable;
  }
  return left;
}

static Fragment parse_choice(Regex* regex) {
  Fragment left = parse_sequence(regex);
  if (*regex->cursor != '|') return left;
  regex->cursor++;
  Fragment right = parse_choice(regex);
  return (Fragment){left.first | right.first, left.last | right.last,
                    left.nullable | right.nullable};
}

static void compile(Regex* regex, const char* pattern) {
  *regex = (Regex){.cursor = pattern};
  regex->whole = parse_choice(regex);
}

static int matches(const Regex* regex, const char* text) {
  States candidates = regex->whole.first;
  int accepted = regex->whole.nullable;
  for (; *text != '\0'; text++) {
    States active = candidates & regex->accepting[(unsigned char)*text];
    if (active == 0) return 0;
    accepted = (active & regex->whole.last) != 0;
    candidates = 0;
    for (int i = 0; active != 0; i++, active >>= 1) {
      if (active & 1) candidates |= regex->follow[i];
    }
  }
  return accepted;
}

int main(int argc, char** argv) {
  static const char* const kPatterns[] = {".*abca.*", "(a|b|c)*a(a|b)..c?",
                                          "((b|c)*a(b|c)*a)*(b|c)*", ".*(ab+c|ba+c)+.?",
                                          "(a+b?|c(a|b)*)+c"};
  enum { kCount = sizeof kPatterns / sizeof *kPatterns };
  static Regex regexes[kCount];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  for (int i = 0; i < kCount; i++) compile(&regexes[i], kPatterns[i]);
  uint64_t hits[kCount] = {0};
  for (int line = 0; line < 1500 * scale; line++) {
    char text[48] = {0};
    for (int i = rng_below(&rng, sizeof text); i-- > 0;) text[i] = 'a' + rng_below(&rng, 3);
    check(matches(&regexes[0], text) == (strstr(text, "abca") != NULL), "strstr agrees");
    for (int i = 0; i < kCount; i++) hits[i] += matches(&regexes[i], text);
  }
  for (int i = 0; i < kCount; i++) report(kPatterns[i], hits[i]);
  return 0;
}

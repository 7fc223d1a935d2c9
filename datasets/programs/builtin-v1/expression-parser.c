// Tokenises and evaluates generated arithmetic expressions by precedence climbing.
#include <ctype.h>

#include "harness.h"

enum { kDepth = 7, kAtomLevel = 5, kNumber = 256, kEnd = 0 };

typedef struct {
  const char* cursor;
  int token;  // An operator, a parenthesis, kNumber or kEnd.
  uint32_t number;
} Parser;

static int precedence(int token) {
  switch (token) {
    case '|':
      return 1;
    case '^':
      return 2;
    case '+':
    case '-':
      return 3;
    case '*':
    case '/':
    case '%':
      return 4;
    default:
      return 0;
  }
}

static uint32_t apply(int op, uint32_t a, uint32_t b) {
  switch (op) {
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return b == 0 ? 0 : a / b;
    default:
      return b == 0 ? a : a % b;
  }
}

static void advance(Parser* parser) {
  while (*parser->cursor == ' ') parser->cursor++;
  if (!isdigit((unsigned char)*parser->cursor)) {
    parser->token = (unsigned char)*parser->cursor++;
    return;
  }
  parser->token = kNumber;
  for (parser->number = 0; isdigit((unsigned char)*parser->cursor); parser->cursor++) {
    parser->number = 10 * parser->number + (*parser->cursor - '0');
  }
}

static uint32_t parse_expression(Parser* parser, int level);

static uint32_t parse_operand(Parser* parser) {
  int token = parser->token;
  uint32_t value = parser->number;
  advance(parser);
  if (token == kNumber) return value;
  if (token == '~') return ~parse_operand(parser);
  check(token == '(', "an operand follows");
  value = parse_expression(parser, 1);
  check(parser->token == ')', "the parentheses balance");
  advance(parser);
  return value;
}

static uint32_t parse_expression(Parser* parser, int level) {
  uint32_t value = parse_operand(parser);
  while (precedence(parser->token) >= level) {
    int op = parser->token;
    advance(parser);
    value = apply(op, value, parse_expression(parser, precedence(op) + 1));
  }
  return value;
}

static void write_number(char** out, uint32_t number) {
  if (number >= 10) write_number(out, number / 10);
  *(*out)++ = '0' + number % 10;
}

// Writes an expression that binds at least as tightly as `level` and returns its value.
static uint32_t generate(Rng* rng, char** out, int depth, int level) {
  int choice = depth == 0 ? 0 : rng_below(rng, 12);
  if (choice == 0) {
    uint32_t number = rng_below(rng, 100000);
    write_number(out, number);
    return number;
  }
  if (choice == 1) {
    *(*out)++ = '~';
    return ~generate(rng, out, depth - 1, kAtomLevel);
  }
  char op = "|^++--**/%"[choice - 2];
  int bracket = precedence(op) < level;
  if (bracket) *(*out)++ = '(';
  uint32_t left = generate(rng, out, depth - 1, precedence(op));
  *(*out)++ = ' ';
  *(*out)++ = op;
  uint32_t right = generate(rng, out, depth - 1, precedence(op) + 1);
  if (bracket) *(*out)++ = ')';
  return apply(op, left, right);
}

int main(int argc, char** argv) {
  static char text[16 << kDepth];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t bytes = 0;
  uint64_t sum = 0;
  for (int line = 0; line < 400 * scale; line++) {
    char* end = text;
    uint32_t expected = generate(&rng, &end, kDepth, 1);
    *end = '\0';
    Parser parser = {.cursor = text};
    advance(&parser);
    uint32_t value = parse_expression(&parser, 1);
    check(parser.token == kEnd && value == expected, "the parser agrees with the generator");
    bytes += end - text;
    sum = mix(sum, value);
  }
  report("bytes", bytes);
  report("checksum", sum);
  return 0;
}

// Parses a stream of HTTP requests.
#include "http_parser.h"
#include "inputs.h"

enum { kRequests = 500 };

static int on_text(http_parser* parser, const char* text, size_t size) {
  uint64_t* sum = parser->data;
  *sum = mix(*sum, text[0] + size);
  return 0;
}

int main(int argc, char** argv) {
  static char text[160 * kRequests];
  const http_parser_settings settings = {.on_url = on_text, .on_header_value = on_text};
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    size_t size = fill_records(
        &rng, text, "",
        "GET /%d/%s?n=%d HTTP/1.1\r\nHost: %s\r\nConnection: keep-alive\r\nAccept: */*\r\n\r\n",
        kRequests, "");
    for (int again = 0; again < 8; again++) {
      http_parser parser = {.data = &sum};
      http_parser_init(&parser, HTTP_REQUEST);
      check(http_parser_execute(&parser, &settings, text, size) == size, "it parses");
    }
  }

  report("checksum", sum);
  return 0;
}

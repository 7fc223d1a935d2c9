// The lexer for C-like languages of stb_c_lexer.
#define STB_C_LEXER_IMPLEMENTATION
#include <stb/stb_c_lexer.h>

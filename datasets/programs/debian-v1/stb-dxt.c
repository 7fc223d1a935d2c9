// The texture block compressor of stb_dxt.
#include <string.h>

#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

// The Ogg Vorbis decoder of stb_vorbis.
#include <stb/stb_vorbis.h>

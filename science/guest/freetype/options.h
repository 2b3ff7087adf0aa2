// FreeType's usual options, less the compressed and Macintosh formats.
#include <freetype/config/ftoption.h>

#undef FT_CONFIG_OPTION_USE_LZW
#undef FT_CONFIG_OPTION_USE_ZLIB
#undef FT_CONFIG_OPTION_MAC_FONTS
#undef FT_CONFIG_OPTION_SVG

// In bytes, on the stack. See setjmp.h.
#undef FT_RENDER_POOL_SIZE
#define FT_RENDER_POOL_SIZE (256 << 10)

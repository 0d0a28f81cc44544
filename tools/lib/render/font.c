/* Text on a canvas, if the build has FreeType to rasterise glyphs. Fontconfig finds the font. A
 * build without that has one among its modules. */
#include "tools/lib/render/canvas.h"
#include "tools/lib/support/modules.h"

#ifdef FLUE_HAVE_FREETYPE

#ifdef FLUE_HAVE_FONTCONFIG
#include <fontconfig/fontconfig.h>
#endif
#include <ft2build.h>
#include FT_FREETYPE_H
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { GLYPH_CACHE_SIZE = 512 };

typedef struct Glyph {
    uint32_t code_point;
    int size;          /* the font's, in pixels */
    int left, top;     /* pixels from the pen, right and up, to the bitmap's top left */
    int width, height; /* of the bitmap */
    int advance;       /* pixels that the pen moves on */
    uint8_t *coverage; /* the bitmap's packed rows, from 0 to 255 */
} Glyph;

struct Font {
    FT_Library library;
    FT_Face face;
    Bytes file; /* which the face reads, unless FreeType opened the file itself */
    Glyph glyphs[GLYPH_CACHE_SIZE]; /* a direct-mapped cache */
};

#ifdef FLUE_HAVE_FONTCONFIG

static bool open_face(Font *font) {
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *pattern = config ? FcNameParse((const FcChar8 *)"DejaVu Sans,sans-serif") : NULL;
    if (pattern) {
        FcResult result = FcResultNoMatch;
        FcChar8 *path = NULL;
        FcConfigSubstitute(config, pattern, FcMatchPattern);
        FcDefaultSubstitute(pattern);
        FcPattern *match = FcFontMatch(config, pattern, &result);
        if (match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch) {
            FT_New_Face(font->library, (const char *)path, 0, &font->face);
        }
        FcPatternDestroy(match);
        FcPatternDestroy(pattern);
    }
    if (config) {
        FcConfigDestroy(config);
    }
    return font->face != NULL;
}

#else

enum { MAX_FONT_BYTES = 64 << 20 };

/* The file is read here, since on Windows FreeType does not take its path to be UTF-8. */
static bool open_face(Font *font) {
    char path[MAX_PATH];
    Problem ignored;
    CHECK(find_module("DejaVuSans.ttf", path));
    CHECK(read_file(path, MAX_FONT_BYTES, &font->file, &ignored));
    return FT_New_Memory_Face(font->library, font->file.data, (FT_Long)font->file.size, 0,
                              &font->face) == 0;
}

#endif

Font *font_open(void) {
    Font *font = calloc(1, sizeof *font);
    if (font && (FT_Init_FreeType(&font->library) != 0 || !open_face(font))) {
        font_close(font);
        return NULL;
    }
    return font;
}

void font_close(Font *font) {
    if (font) {
        for (int k = 0; k < GLYPH_CACHE_SIZE; k++) {
            free(font->glyphs[k].coverage);
        }
        FT_Done_FreeType(font->library);
        free(font->file.data);
        free(font);
    }
}

/* A glyph that cannot be rasterised is left empty. */
static void rasterise_glyph(FT_Face face, Glyph *glyph) {
    if (FT_Set_Pixel_Sizes(face, 0, (FT_UInt)glyph->size) != 0 ||
        FT_Load_Char(face, glyph->code_point, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) != 0) {
        return;
    }
    const FT_GlyphSlotRec *slot = face->glyph;
    const FT_Bitmap *bitmap = &slot->bitmap;
    glyph->left = slot->bitmap_left;
    glyph->top = slot->bitmap_top;
    glyph->advance = (int)(slot->advance.x / 64); /* FreeType counts 64ths of a pixel */
    glyph->coverage = calloc(bitmap->rows + 1, bitmap->width + 1); /* never of size 0 */
    if (!glyph->coverage) {
        return;
    }
    glyph->width = (int)bitmap->width;
    glyph->height = (int)bitmap->rows;
    for (ptrdiff_t row = 0; row < glyph->height; row++) {
        memcpy(glyph->coverage + row * glyph->width, bitmap->buffer + row * bitmap->pitch,
               bitmap->width);
    }
}

static const Glyph *cached_glyph(Font *font, uint32_t code_point, int size) {
    /* Each size has a run of 128 slots, so that its ASCII characters never evict each other. */
    Glyph *glyph = &font->glyphs[(code_point + 128 * (uint32_t)size) % GLYPH_CACHE_SIZE];
    if (glyph->code_point != code_point || glyph->size != size) {
        free(glyph->coverage);
        *glyph = (Glyph){.code_point = code_point, .size = size};
        rasterise_glyph(font->face, glyph);
    }
    return glyph;
}

static void draw_glyph(const Canvas *canvas, const Glyph *glyph, int pen, int baseline,
                       Color32 ink) {
    for (int row = 0; row < glyph->height; row++) {
        for (int column = 0; column < glyph->width; column++) {
            canvas_blend(canvas, pen + glyph->left + column, baseline - glyph->top + row, ink,
                         (float)glyph->coverage[row * glyph->width + column] / 255);
        }
    }
}

/* Returns the first character of UTF-8 text, and moves past it. A stray byte gives '?'. */
static uint32_t take_character(const char **text) {
    const unsigned char *bytes = (const unsigned char *)*text;
    const unsigned char lead = bytes[0];
    *text += 1;
    if (lead < 0xc0) {
        return lead < 0x80 ? lead : '?';
    }
    const int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    uint32_t code_point = lead & (0x3fu >> following);
    for (int k = 1; k <= following; k++) {
        if ((bytes[k] & 0xc0) != 0x80) {
            return '?';
        }
        code_point = code_point << 6 | (bytes[k] & 0x3fu);
    }
    *text += following;
    return code_point;
}

int canvas_text(const Canvas *canvas, Font *font, int size, int x, int y, Color32 ink,
                const char *text) {
    if (!font) {
        return 0;
    }
    const int baseline = y + size * 3 / 8; /* capitals are about 3/4 of the size high */
    int pen = x;
    while (*text) {
        const Glyph *glyph = cached_glyph(font, take_character(&text), size);
        if (canvas) {
            draw_glyph(canvas, glyph, pen, baseline, ink);
        }
        pen += glyph->advance;
    }
    return pen - x;
}

#else

Font *font_open(void) {
    return NULL;
}

void font_close(Font *font) {
    (void)font;
}

int canvas_text(const Canvas *canvas, Font *font, int size, int x, int y, Color32 ink,
                const char *text) {
    (void)canvas;
    (void)font;
    (void)size;
    (void)x;
    (void)y;
    (void)ink;
    (void)text;
    return 0;
}

#endif

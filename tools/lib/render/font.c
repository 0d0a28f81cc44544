/* Text, through fontconfig and FreeType. */
#include "tools/lib/render/canvas.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_GLYPHS = 512 };

typedef struct Glyph {
    uint32_t code;
    int size;
    int left, top, width, height, advance;
    uint8_t *coverage;
} Glyph;

struct Font {
    FT_Library library;
    FT_Face face;
    Glyph glyphs[KEPT_GLYPHS];
};

static bool open_face(Font *font) {
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = config ? FcNameParse((const FcChar8 *)"DejaVu Sans,sans-serif") : NULL;
    if (wanted) {
        FcResult result = FcResultNoMatch;
        FcChar8 *path = NULL;
        FcConfigSubstitute(config, wanted, FcMatchPattern);
        FcDefaultSubstitute(wanted);
        FcPattern *found = FcFontMatch(config, wanted, &result);
        if (found && FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch) {
            FT_New_Face(font->library, (const char *)path, 0, &font->face);
        }
        FcPatternDestroy(found);
        FcPatternDestroy(wanted);
    }
    if (config) {
        FcConfigDestroy(config);
    }
    return font->face != NULL;
}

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
        for (int k = 0; k < KEPT_GLYPHS; k++) {
            free(font->glyphs[k].coverage);
        }
        FT_Done_FreeType(font->library);
        free(font);
    }
}

static const Glyph *glyph_of(Font *font, uint32_t code, int size) {
    Glyph *glyph = &font->glyphs[(code + 128 * (uint32_t)size) % KEPT_GLYPHS];
    if (glyph->code == code && glyph->size == size) {
        return glyph;
    }
    free(glyph->coverage);
    *glyph = (Glyph){.code = code, .size = size};
    if (FT_Set_Pixel_Sizes(font->face, 0, (FT_UInt)size) == 0 &&
        FT_Load_Char(font->face, code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) == 0) {
        const FT_GlyphSlotRec *slot = font->face->glyph;
        const FT_Bitmap *bitmap = &slot->bitmap;
        glyph->left = slot->bitmap_left, glyph->top = slot->bitmap_top;
        glyph->width = (int)bitmap->width, glyph->advance = (int)(slot->advance.x / 64);
        glyph->coverage = calloc(bitmap->rows + 1, bitmap->width + 1);
        for (; glyph->coverage && glyph->height < (int)bitmap->rows; glyph->height++) {
            memcpy(glyph->coverage + (ptrdiff_t)glyph->height * glyph->width,
                   bitmap->buffer + (ptrdiff_t)glyph->height * bitmap->pitch, bitmap->width);
        }
    }
    return glyph;
}

int canvas_text(const Canvas *canvas, Font *font, int size, int x, int y, Ink ink,
                const char *text) {
    int pen = x;
    for (int left = font ? (int)strlen(text) : 0; left > 0;) {
        FcChar32 code = '?';
        const int used = FcUtf8ToUcs4((const FcChar8 *)text, &code, left);
        text += used > 0 ? used : 1, left -= used > 0 ? used : 1;
        const Glyph *glyph = glyph_of(font, code, size);
        for (int k = 0; canvas && k < glyph->width * glyph->height; k++) {
            canvas_blend(canvas, pen + glyph->left + k % glyph->width,
                         y + size * 3 / 8 - glyph->top + k / glyph->width, ink,
                         (float)glyph->coverage[k] / 255);
        }
        pen += glyph->advance;
    }
    return pen - x;
}

/* Eight-bit pictures, and drawing boxes and text on them, for legends and the viewer's panel. */
#ifndef TOOLS_LIB_RENDER_CANVAS_H
#define TOOLS_LIB_RENDER_CANVAS_H

#include <stddef.h>
#include <stdint.h>

/* Rows run from the top. A pixel has bytes of red, green and blue in sRGB, and straight alpha. */
typedef struct Canvas {
    int width, height;
    uint8_t *pixels;
    ptrdiff_t pitch; /* bytes from one row to the next */
} Canvas;

/* A colour to draw with, as 0xRRGGBBAA. */
typedef uint32_t Color32;

/* Composites the ink over one pixel, with its alpha times `coverage`, from 0 to 1. A pixel outside
 * the canvas is ignored. */
void canvas_blend(const Canvas *canvas, int x, int y, Color32 ink, float coverage);

/* Fills a rectangle whose top left is (x, y). Its corners are rounded and anti-aliased. */
void canvas_box(const Canvas *canvas, float x, float y, float width, float height, float radius,
                Color32 ink);

typedef struct Font Font;

/* Opens the system's sans-serif font, or returns NULL if there is none. The functions below accept
 * a NULL font, and then draw no text. */
Font *font_open(void);
void font_close(Font *font);

/* Draws UTF-8 text, `size` pixels high, starting at x and centred on y. Returns its width in
 * pixels. With a NULL canvas it only measures. */
int canvas_text(const Canvas *canvas, Font *font, int size, int x, int y, Color32 ink,
                const char *text);

#endif

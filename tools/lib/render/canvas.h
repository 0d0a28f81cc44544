/* Eight-bit pictures, and plain drawing on them: for legends and the viewer's panel. */
#ifndef TOOLS_LIB_RENDER_CANVAS_H
#define TOOLS_LIB_RENDER_CANVAS_H

#include <stddef.h>
#include <stdint.h>

/* Red, green, blue and alpha bytes in sRGB, with straight alpha. */
typedef struct Canvas {
    int width, height;
    uint8_t *pixels;
    ptrdiff_t pitch;
} Canvas;

typedef uint32_t Ink; /* 0xRRGGBBAA */

void canvas_blend(const Canvas *canvas, int x, int y, Ink ink, float coverage);

/* With smooth, rounded corners. */
void canvas_box(const Canvas *canvas, float x, float y, float width, float height, float radius,
                Ink ink);

typedef struct Font Font;

/* The system's sans-serif font. With NULL, for a machine that has none, text is left out. */
Font *font_open(void);
void font_close(Font *font);

/* Draws UTF-8 text of `size` pixels from x, centred on y, and returns its width. A NULL canvas
 * only measures. */
int canvas_text(const Canvas *canvas, Font *font, int size, int x, int y, Ink ink,
                const char *text);

#endif

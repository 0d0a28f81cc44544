/* A small immediate-mode user interface: labels, buttons and sliders. Drawing a widget also adds
 * it to a list of controls, in which the mouse later looks up what it has clicked. */
#ifndef VIEWER_WIDGETS_H
#define VIEWER_WIDGETS_H

#include "tools/lib/render/canvas.h"
#include "viewer/knobs.h"

#include <SDL.h>
#include <stdbool.h>

#define TEXT_INK 0xe8eaf0ff
#define DIM_INK 0x9aa1b0ff
#define ACCENT_INK 0xf08a30ff
#define BACKDROP_INK 0x12141bd8

/* A clickable area, and what a click does. It has at most one of a key, a scene, a knob and a page.
 */
typedef struct Control {
    SDL_Rect area;     /* pixels */
    SDL_Keycode key;   /* the key that a button stands for */
    const char *scene; /* the scene that a button opens */
    Knob knob;
    bool is_tab;
    Page page; /* of the panel, that a tab shows */
} Control;

enum { MAX_PANEL_ROWS = 64, MAX_CONTROLS = MAX_PANEL_ROWS + 96 };

typedef struct ControlList {
    Control items[MAX_CONTROLS]; /* in the order of drawing */
    int count;
} ControlList;

/* Returns the topmost control at a pixel, or NULL. */
const Control *find_control(const ControlList *controls, const float pixel[2]);

/* Where the next widget goes: a row one line high. Move down by adding `line_height` to `y`. */
typedef struct Layout {
    const Canvas *canvas;
    Font *font;
    ControlList *controls;
    int x, y;        /* pixels, of the row's top left corner */
    int width;       /* pixels */
    int line_height; /* pixels; the font, margins and corners scale with it */
} Layout;

typedef enum Alignment { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Alignment;

/* Returns the same layout with its row somewhere else. */
Layout layout_at(const Layout *layout, int x, int y, int width);

/* Returns the width of some text in pixels. */
int text_width(const Layout *layout, const char *text);

/* Fills a rectangle with rounded corners, wherever the layout's row is. */
void draw_box(const Layout *layout, SDL_Rect area, Color32 ink);

/* Draws a dark background for this row and those below it. Clicks on it do not reach the scene. */
void draw_backdrop(const Layout *layout, int rows);

void draw_label(const Layout *layout, Alignment alignment, Color32 ink, const char *format, ...)
    PRINTS_FORMAT(4);

/* Draws text on a backdrop of its own, wrapped to the row's width. It moves up to stay in the
 * window. */
void draw_paragraph(Layout layout, const char *text);

/* Both fill in the control's area. A slider is filled up to a fraction of its width. */
void draw_button(const Layout *layout, const char *text, bool is_selected, Control control);
void draw_slider(const Layout *layout, const char *name, const char *value, float fraction,
                 Control control);

#endif

/* One picture in the making, as the renderer's parts share it.
 *
 * A scene is first shaded into two layers, which may be coarser than the picture: `lit` holds the
 * light that smoke and solids scatter, with their opacity, and `flame` the light that is given off.
 * Then the flame gets its glow, and the picture is stretched out, marked, tone-mapped and dithered.
 */
#ifndef TOOLS_LIB_RENDER_FRAME_H
#define TOOLS_LIB_RENDER_FRAME_H

#include "tools/lib/render/blackbody.h"
#include "tools/lib/render/render.h"
#include "tools/lib/support/queries.h"

enum { GLOW_LEVELS = 7 };

enum {
    BUFFER_LIT,
    BUFFER_FLAME,
    BUFFER_CELLS,
    BUFFER_MORE_CELLS,
    BUFFER_SUNLIGHT,
    BUFFER_FIRELIGHT,
    BUFFER_BRICKS,
    BUFFER_MARKS,
    BUFFER_DITHER,
    BUFFER_WORKSPACE,
    BUFFER_GLOW,
    NUM_BUFFERS = BUFFER_GLOW + GLOW_LEVELS
};

struct Renderer {
    FlameTable flames;
    Buffer buffers[NUM_BUFFERS];
    Font *font;
    bool has_sought_font;
};

/* A stroke with round ends, drawn at the picture's own resolution. */
typedef struct Mark {
    rgba color; /* premultiplied; with no alpha it adds light */
    float from[2], to[2], radius;
    float depth;  /* towards the eye */
    bool is_ball; /* shaded like a sphere */
} Mark;

typedef struct Frame {
    Renderer *renderer;
    flue_sim *sim;
    Problem *problem;
    Shot shot;
    Look look;
    flue_info info;
    flue_view fields[FLUE_FIELD_DISTANCE + 1];
    Camera camera;
    int width, height;
    float toward_light[3];

    Image lit, flame;
    float range; /* of the legend */
    Mark *marks;
    size_t mark_count;
} Frame;

/* Rows from `first` up to `end`, with working space that is the thread's own. */
typedef void RowsJob(const Frame *frame, const void *context, int first, int end, rgba *space);

/* Shares rows among the threads, `batch` at a time. `space` is in pixels. */
bool run_rows(Frame *frame, int rows, int batch, size_t space, RowsJob *job, const void *context);

/* Sizes the layers. `least` is the grid's own width in cells, if it is flat. */
bool fit_layers(Frame *frame, int least);

INLINE float field_at(const flue_view *view, ptrdiff_t index) {
    return view->data ? view->data[index] : 0;
}

INLINE ptrdiff_t cell_index(const Frame *frame, int x, int y, int z) {
    const int64_t *stride = frame->fields[FLUE_FIELD_DENSITY].stride;
    return x + y * stride[1] + z * stride[2];
}

/* At a cell's centre. */
INLINE float velocity_at(const Frame *frame, int axis, ptrdiff_t index) {
    const flue_view *view = &frame->fields[FLUE_FIELD_U + axis];
    return (field_at(view, index) + field_at(view, index + view->stride[axis])) / 2;
}

bool shade_flat(Frame *frame);
bool shade_volume(Frame *frame);
bool shade_field(Frame *frame);
bool add_glow(Frame *frame);
bool place_marks(Frame *frame);
bool develop(Frame *frame);
void draw_legend(const Frame *frame);

/* Draws the marks on rows `first` to `end`, which start at `rows`. */
void draw_marks(const Frame *frame, int first, int end, rgba *rows);

#endif

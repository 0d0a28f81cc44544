/* Drawing a simulation whose fields lie in slabs on several ranks.
 *
 * The first rank draws, with the same stages as one process, and the others send it what those
 * read. A flat picture takes its slice a few rows at a time (remote_slice.c), and so is the same as
 * from one process on a grid of any size. A volume must be there all at once, so it is gathered
 * first, without its empty space (remote_volume.c). */
#ifndef TOOLS_LIB_RENDER_REMOTE_H
#define TOOLS_LIB_RENDER_REMOTE_H

#include "tools/lib/render/frame.h"

/* All ranks must call it, and only the first calls `draw`. */
bool draw_on_ranks(Frame *frame, bool (*draw)(Frame *frame));

/* Interpolates the velocity at a point, wherever that lies. Only the drawing thread may call it. */
void sample_velocity(const Frame *frame, const float point[3], float velocity[3]);

/* ---- Sets of fields ---- */

/* A bit for each FLUE_FIELD_. */
#define FIELD_FLAG(field) (1u << (field))
#define VELOCITY_FLAGS \
    (FIELD_FLAG(FLUE_FIELD_U) | FIELD_FLAG(FLUE_FIELD_V) | FIELD_FLAG(FLUE_FIELD_W))
#define GAS_FLAGS (FIELD_FLAG(FLUE_FIELD_FLAME + 1) - FIELD_FLAG(FLUE_FIELD_DENSITY))

/* Some fields of one grid: those of Frame.gas, or of Frame.fields. */
typedef struct GridFields {
    bool is_fine;
    unsigned flags;
} GridFields;

/* Leaves out those that the simulation lacks. */
GridFields existing_fields(const Frame *frame, GridFields fields);

/* Returns the number by which the library knows one of them. */
INLINE int32_t library_field(GridFields fields, int field) {
    return fields.is_fine ? FLUE_FIELD_FINE + field : field;
}

/* A loop that declares `field` and sets it to each member of a set in turn. */
#define FOR_FIELDS(field, fields) \
    for (int field = 0; (fields).flags >> field; field++) \
        if ((fields).flags & FIELD_FLAG(field))

/* ---- Windows ---- */

/* A box of a grid's cells. */
typedef struct Window {
    int first[3], cells[3];
} Window;

/* Returns the floats that a copy of some fields takes, with the faces round the window. */
size_t window_floats(const Frame *frame, GridFields fields, const Window *window);

/* Makes the frame show such a copy, in place of all that it has of that grid. */
void show_window(Frame *frame, GridFields fields, const Window *window, const float *values);

/* Returns the start of a field in the copy that the frame shows, to fill it. */
float *window_values(const Frame *frame, GridFields fields, int field, float *values);

/* ---- Slices ---- */

/* Makes the frame show a window, whose values it asks the other ranks for. Those answer with
 * send_window. It lasts until the next is fetched. */
bool fetch_window(Frame *frame, GridFields fields, const Window *window);
bool send_window(Frame *frame, GridFields fields, const Window *window);
void ask_for_window(GridFields fields, const Window *window);

/* ---- Volumes ---- */

/* The memory of a gathered volume. Only the pages that are written to take any. */
typedef struct SparseCopy {
    float *values;
    size_t bytes;
} SparseCopy;

typedef struct GatheredVolume {
    SparseCopy fine, coarse;
} GatheredVolume;

/* All ranks must call it, with a zeroed volume. The first's frame then shows that volume, which
 * must be freed even if this fails. */
bool gather_volume(Frame *frame, GatheredVolume *volume);
void free_gathered_volume(GatheredVolume *volume);

#endif

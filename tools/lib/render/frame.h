/* The state that the renderer's stages share while they draw one picture.
 *
 * 1. Shading fills two layers, which may be coarser than the picture: the light that smoke and
 *    solids scatter, and the light that flames emit (shade_2d.c, ray_march.c or field_view.c).
 *    Liquids are drawn behind those in 2D (liquid_2d.c), and ray traced in 3D (liquid_3d.c).
 *    Waves fill the first layer alone, and skip the next stage (pond.h).
 * 2. The emitted light gets its bloom, and is added to the scattered light (bloom.c).
 * 3. Bodies, spray and velocity arrows become a list of strokes (bodies.c, spray.c, arrows.c).
 * 4. Compositing upsamples the layer, draws the strokes, tone-maps and dithers (composite.c).
 *
 * Unless its comment derives it, a constant that shapes the picture was chosen for its look, and
 * comes from neither physics nor a measurement. None of them affects the simulation. */
#ifndef TOOLS_LIB_RENDER_FRAME_H
#define TOOLS_LIB_RENDER_FRAME_H

#include "tools/lib/render/blackbody.h"
#include "tools/lib/render/buffer.h"
#include "tools/lib/render/fire_lights.h"
#include "tools/lib/render/render.h"
#include "tools/lib/support/queries.h"

enum { BLOOM_LEVELS = 7 }; /* the most times that the emitted layer is halved */
enum { SLAB_FIELDS = 4 };  /* that shade a 2D liquid: two of light, and two of velocity */

/* The renderer's buffers, by use. */
enum {
    BUFFER_SCATTERED,
    BUFFER_EMITTED,
    BUFFER_CELLS,       /* the smoke of each cell in 2D, and the voxels in 3D */
    BUFFER_CELL_EXTRAS, /* the fire of each cell in 2D */
    BUFFER_SUNLIGHT,
    BUFFER_SKYLIGHT,
    BUFFER_LIGHT_GRID,
    BUFFER_FIRE_GLOW,
    BUFFER_GAS_VELOCITY,
    BUFFER_FADES,
    BUFFER_SHAPES,
    BUFFER_VOXEL_ROWS,
    BUFFER_BRICKS,
    BUFFER_BRICK_SPANS,
    BUFFER_DEPTH_RANGES,
    BUFFER_STROKES,
    BUFFER_STROKE_SURFACES,
    BUFFER_COARSE_SLICE,
    BUFFER_FLAT_LIGHT,
    BUFFER_BLURRED_LAYERS,
    BUFFER_OUTLINES,
    BUFFER_DITHER,
    BUFFER_SCRATCH,
    BUFFER_POND_GROUND,
    BUFFER_POND_FOAM,
    BUFFER_MESSAGE, /* this and the next serve only on ranks */
    BUFFER_REMOTE_CELLS,

    BUFFER_SURFACE, /* this and the rest up to the bloom serve only scenes with liquids */
    BUFFER_BLURRED_SURFACE,
    BUFFER_STRAYS,
    BUFFER_THREADS,
    BUFFER_FOAM,
    BUFFER_SOLIDS,
    BUFFER_HALF_BLURRED,
    BUFFER_CLEARANCE,
    BUFFER_BALLS,
    BUFFER_PHOTONS,
    BUFFER_FLOOR_LIGHT,
    BUFFER_DAYLIGHT,
    BUFFER_DEPTHS,
    BUFFER_PARTICLES,
    BUFFER_SPECKS,
    BUFFER_SLAB,                                           /* the first of SLAB_FIELDS */
    BUFFER_OWN_SURFACES = BUFFER_SLAB + SLAB_FIELDS,       /* one for each liquid */
    BUFFER_BLOOM = BUFFER_OWN_SURFACES + FLUE_MAX_LIQUIDS, /* the first of BLOOM_LEVELS */
    NUM_BUFFERS = BUFFER_BLOOM + BLOOM_LEVELS
};

struct Renderer {
    FlameTable flame_table;
    Buffer buffers[NUM_BUFFERS];
    Font *font; /* opened for the first legend; NULL if the system has none */
    bool has_tried_font;
    uint64_t pond_ground_key; /* says what BUFFER_POND_GROUND shows; 0 if nothing */
    size_t voxel_budget;      /* bytes; a 3D picture whose voxels need more is drawn in bands */
    bool skips_nothing;       /* treats all of a 3D grid as occupied, as a reference for tests */

    /* On ranks. */
    size_t gather_budget;     /* bytes of a volume that the first may hold; 0 lets it choose */
    bool has_noted_reduction; /* of a volume that needs more */
};

typedef struct Material Material;
typedef struct Stroke Stroke;
typedef struct Surface Surface;

/* The smoke, heat, fuel, colour and flame, at the finest size that the simulation has them. The
 * arrays cover a window, which is the whole box unless the grid follows the smoke. */
typedef struct FineGas {
    /* From FLUE_FIELD_DENSITY to FLUE_FIELD_FLAME. The velocity's places are unused. */
    flue_view fields[FLUE_FIELD_FLAME + 1];
    int factor;      /* fine cells to one of the velocity's, along an axis; 1 without detail */
    int cells[3];    /* of the window; this and the next two count fine cells */
    int first[3];    /* the window's lowest cell in the box */
    int box[3];      /* the cells of the whole grid */
    float cell_size; /* m */
} FineGas;

typedef struct Frame {
    Renderer *renderer;
    flue_sim *sim;
    Problem *problem;
    RenderRequest request;
    Look look;
    const Material *material; /* see optics.h */
    flue_info info;
    /* The coarse fields of the window, indexed by FLUE_FIELD_. The values are as stored, so
     * distances to solids are in cells. */
    flue_view fields[FLUE_FIELD_OXYGEN + 1];
    FineGas gas;
    Camera camera;
    int width, height;     /* of the picture, in pixels */
    float toward_light[3]; /* a unit vector towards the sun, the one directional light */

    Image scattered;        /* premultiplied by the opacity, which is its alpha */
    Image emitted;          /* the same size, with the flames' cover in alpha */
    FireLights fire_lights; /* in 3D, once the layers are shaded */
    float legend_range;     /* in a field view, the value at the top of the colour map */
    Stroke *strokes;        /* in drawing order */
    size_t stroke_count;
    Surface *surfaces; /* of the strokes that are lit */
    int32_t surface_count;
    Image firelight, light_paths; /* all over a 2D gas, and otherwise without pixels; see flat.h */
    /* With liquids in 3D, and otherwise NULL: for each pixel of the layers, the depth of its first
     * surface, as a Stroke has it. */
    float *depths;
    float *liquid_cover; /* likewise in 2D: the opacity of the liquid in each pixel */
} Frame;

INLINE bool has_waves(const Frame *frame) {
    return frame->fields[FLUE_FIELD_HEIGHT].data != NULL;
}

INLINE bool has_liquids(const Frame *frame) {
    return frame->fields[FLUE_FIELD_LIQUID_DISTANCE].data != NULL;
}

/* Works on rows `first` to `end - 1`. No other thread uses `scratch`.
 *
 * The hottest jobs first copy the Frame to their stack. The compiler then knows that stores to
 * pixels do not change it, and need not load its members again in every iteration. */
typedef void RowsJob(const Frame *frame, const void *context, int first, int end, rgba *scratch);

/* Runs a job on rows 0 to `rows - 1`. Each thread takes `batch` rows at a time, and has scratch
 * space for `scratch_pixels`. The batch size affects only the speed. */
bool parallel_rows(Frame *frame, int rows, int batch, size_t scratch_pixels, RowsJob *job,
                   const void *context);

/* Sizes the two layers for the request's quality. `grid_width` is the width of the image of cells
 * that they are resampled from in 2D, and 0 in 3D. */
bool allocate_layers(Frame *frame, int grid_width);

/* Returns 0 for a field that the simulation does not have. */
INLINE float field_at(const flue_view *view, ptrdiff_t index) {
    return view->data ? view->data[index] : 0;
}

/* Returns the index of a coarse cell of the window, which is the same in every coarse field. */
INLINE ptrdiff_t cell_index(const Frame *frame, int x, int y, int z) {
    const int64_t *stride = frame->fields[FLUE_FIELD_DENSITY].stride;
    return (ptrdiff_t)(x + y * stride[1] + z * stride[2]);
}

/* Returns the index of a fine cell of the window, which is the same in every fine field. */
INLINE ptrdiff_t fine_index(const Frame *frame, int x, int y, int z) {
    const int64_t *stride = frame->gas.fields[FLUE_FIELD_DENSITY].stride;
    return (ptrdiff_t)(x + y * stride[1] + z * stride[2]);
}

/* These two turn metres from the box's lower corner into cells of the window, coarse or fine, with
 * the cells' centres at whole numbers. */
INLINE float coarse_coordinate(const Frame *frame, int axis, float metres) {
    return metres / frame->info.cell_size - 0.5f - (float)frame->info.first[axis];
}

INLINE float fine_coordinate(const Frame *frame, int axis, float metres) {
    return metres / frame->gas.cell_size - 0.5f - (float)frame->gas.first[axis];
}

/* Returns the time for which the shutter is open, centred on the picture's moment. Motion vectors
 * are never blurred. */
INLINE float shutter_seconds(const Frame *frame) {
    const float seconds = frame->look.shutter * (float)frame->request.frame_seconds;
    return frame->request.pass == PASS_MOTION ? 0 : seconds;
}

/* Returns one component of the velocity at a cell's centre, in m/s: the mean of its two faces. */
INLINE float velocity_at(const Frame *frame, int axis, ptrdiff_t index) {
    const flue_view *view = &frame->fields[FLUE_FIELD_U + axis];
    return (field_at(view, index) + field_at(view, index + (ptrdiff_t)view->stride[axis])) / 2;
}

/* Returns the resampler's softness, given the one that suits a picture. A motion vector is a sum of
 * weighted velocities over the sum of the weights. It stays within the velocities' range only with
 * the softest filter, since the others have negative weights. */
INLINE float softness_for_pass(const Frame *frame, float softness) {
    return frame->request.pass == PASS_MOTION ? 1 : softness;
}

/* The stages, in order. Each that can run out of memory then returns false. */

/* Fill both layers from a 2D or a 3D scene. */
bool shade_2d(Frame *frame);
bool shade_3d(Frame *frame);

/* Fill the scattered layer with waves from above or from the side, and apply the exposure. */
bool shade_pond(Frame *frame);
bool shade_row_of_waves(Frame *frame);

/* Fills the scattered layer with one field's colour map, and sets the legend's range. */
bool shade_field_view(Frame *frame);

/* Adds the emitted layer and its bloom to the scattered layer, and applies the exposure. */
bool add_emission_and_bloom(Frame *frame);

/* Append to the frame's strokes. */
bool add_body_strokes(Frame *frame);
bool add_velocity_arrows(Frame *frame);
bool add_particle_dots(Frame *frame); /* also sets the legend's range */

/* Writes the request's canvas or image from the scattered layer and the strokes. */
bool composite(Frame *frame);

/* Draws a field view's legend on the request's canvas. */
void draw_legend(const Frame *frame);

#endif

/* The liquids of a frame as they are drawn, in 2D and 3D alike: their shapes, and what they do to
 * light. Lengths are in cells. */
#ifndef TOOLS_LIB_RENDER_LIQUIDS_H
#define TOOLS_LIB_RENDER_LIQUIDS_H

#include "tools/lib/render/material.h"
#include "tools/lib/render/smooth_field.h"

enum { AIR = -1 }; /* in place of a liquid's number */

/* In m/s^2. It sets only the scale of ripples, so the scene's own is not needed. */
#define GRAVITY 9.81f

#define FOAM_COLOR ((rgba){0.92f, 0.96f, 0.98f, 0})

/* In a pass with alpha, a liquid has the tint that it would have before a background this light. */
#define ASSUMED_BACKGROUND 0.4f

typedef struct Medium {
    rgba tint;
    rgba extinction; /* per cell, by absorption and scattering together */
    rgba albedo;     /* the colour of a body of it that is too deep to see through */
    float refractive_index;
    float froth; /* from 0 to 1: how readily it ripples and foams, which a thick liquid does not */
} Medium;

typedef struct DrawnLiquids {
    flue_liquid_view particles;
    int count;
    Medium media[FLUE_MAX_LIQUIDS];
    SmoothField surface;               /* the distance to all of them, negative inside */
    SmoothField blurred;               /* the same in 3D, for its normals */
    SmoothField own[FLUE_MAX_LIQUIDS]; /* the distance to each, if there are several */
    SmoothField foam;
    bool has_gas; /* the scene has smoke or flame to draw as well */
} DrawnLiquids;

bool prepare_liquids(Frame *frame, DrawnLiquids *liquids);

/* Adds the streams and drops that are too thin for the engine's surface to the drawn one. */
bool add_threads(Frame *frame, DrawnLiquids *liquids);

/* The nearest of several liquids, and the distance to it. */
typedef struct NearestLiquid {
    int number;
    float distance;
} NearestLiquid;

/* Finds the nearest liquid but `other_than`, which may be AIR. A point under the surface belongs to
 * the nearest, so that the liquids have neither gaps nor overlaps, however they were smoothed. */
INLINE NearestLiquid nearest_liquid(const DrawnLiquids *liquids, const Spline *spline,
                                    int other_than) {
    NearestLiquid nearest = {.number = 0, .distance = INFINITY};
    for (int k = 0; k < liquids->count && liquids->count > 1; k++) {
        const float distance = k == other_than ? INFINITY : spline_value(&liquids->own[k], spline);
        if (distance < nearest.distance) {
            nearest = (NearestLiquid){.number = k, .distance = distance};
        }
    }
    return nearest;
}

/* Returns the optical depth across the cell that is nearest to a position. */
INLINE rgba optical_depth_of_cell(const DrawnLiquids *liquids, Vec3 position) {
    const ptrdiff_t i = nearest_cell(&liquids->surface, position);
    int nearest = 0;
    for (int k = 1; k < liquids->count; k++) {
        nearest = liquids->own[k].values[i] < liquids->own[nearest].values[i] ? k : nearest;
    }
    return liquids->media[nearest].extinction *
           CLAMP(0.5f - liquids->surface.values[i], 0.0f, 1.0f);
}

/* Returns the share of the light from above that gets under this optical depth. Scattered light
 * finds its way further than a beam does, and some comes in through the glass. */
INLINE rgba daylight_under(rgba optical_depth) {
    const float through_glass = 0.3f;
    return WHITE * (through_glass + (1 - through_glass) / (1 + optical_depth));
}

/* Returns the light that tone mapping would turn into a colour of the background. */
rgba light_of_background(const Frame *frame, const float color[3]);

/* Returns the share of the light that foam hides, for a value of its field. */
float foam_cover(const Frame *frame, float foam);

/* Returns the light on a matt surface, where this much of the sun reaches it. */
INLINE rgba diffuse_light(const Frame *frame, rgba sun) {
    return rgb_of(frame->look.ambient) + rgb_of(frame->look.light_color) * sun;
}

/* Foam scatters light many times over, and so is brighter than a matt white surface. */
INLINE rgba foam_light(const Frame *frame, float sun) {
    return rgb_of(frame->look.ambient) * (rgba){1.3f, 1.7f, 2, 0} +
           rgb_of(frame->look.light_color) * (2 * sun);
}

/* Returns the speed of a fall through the grid's height, in m/s: the scale of a violent flow. */
INLINE float fall_speed(const Frame *frame) {
    return sqrtf(2 * GRAVITY * (float)frame->info.cells[1] * frame->info.cell_size);
}

/* Returns an index into the simulation's own fields. */
INLINE ptrdiff_t index_of_nearest_cell(const Frame *frame, Vec3 position) {
    int cell[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int)CLAMP(position[axis] + 0.5f, 0.0f, (float)(frame->info.cells[axis] - 1));
    }
    return cell_index(frame, cell[0], cell[1], cell[2]);
}

/* In m/s, at the nearest cell. */
INLINE Vec3 velocity_near(const Frame *frame, Vec3 position) {
    const ptrdiff_t i = index_of_nearest_cell(frame, position);
    return (Vec3){velocity_at(frame, 0, i), velocity_at(frame, 1, i), velocity_at(frame, 2, i), 0};
}

/* Returns a pixel of PASS_MOTION for liquid at a position. */
rgba liquid_motion(const Frame *frame, Vec3 position);

/* For a pass with no background: returns the alpha of a liquid that lets `transmittance` through,
 * and the light that stands for its tint, which one alpha cannot give. */
INLINE rgba see_through(rgba transmittance) {
    const float untinted = dimmest(transmittance);
    return (transmittance - untinted) * WHITE * ASSUMED_BACKGROUND + UNIT_ALPHA * (1 - untinted);
}

/* Converts a position from metres to cells. */
INLINE Vec3 position_in_cells(const Frame *frame, const float position[3]) {
    return vec3_of(position) * (1 / frame->info.cell_size) - WHITE * 0.5f;
}

/* Reads element k of three arrays, of which the third is NULL in 2D. */
INLINE void read_vector(const float *const arrays[3], int k, float vector[3]) {
    for (int axis = 0; axis < 3; axis++) {
        vector[axis] = arrays[axis] ? arrays[axis][k] : 0;
    }
}

/* Draws the liquids behind what shade_2d has put in the layers. */
bool shade_liquids_2d(Frame *frame, const DrawnLiquids *liquids);

/* Fills both layers from a 3D scene, in place of shade_3d, and sets the frame's depths. */
bool shade_liquids_3d(Frame *frame, const DrawnLiquids *liquids);

/* Appends strokes for droplets and bubbles. */
bool add_spray(Frame *frame, const DrawnLiquids *liquids);

#endif

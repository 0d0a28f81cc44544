/* What smoke, flame and solids look like, in 2D and 3D alike. */
#ifndef TOOLS_LIB_RENDER_MATERIAL_H
#define TOOLS_LIB_RENDER_MATERIAL_H

#include "tools/lib/render/frame.h"

/* Solids are drawn this many cells fatter, so that a wall thinner than a cell shows. */
#define SOLID_SKIN 0.5f

/* The part of the light that reaches each cell, packed x fastest. NULL if memory ran out. */
const float *cast_sunlight(Frame *frame);

/* How much of a cell shows, where `fade` thins the scene out at its top and sides. */
INLINE float fade_along(const Frame *frame, int axis, int at) {
    const int cells = frame->info.cells[axis];
    const bool has_floor = axis == 1;
    const float inside = (float)(has_floor ? cells - 1 - at : MIN(at, cells - 1 - at));
    return frame->look.fade > 0 && cells > 1
               ? smoothstep(inside / (frame->look.fade * (float)cells))
               : 1;
}

/* The smoke's colour times its optical depth, then that depth, over a quarter of the height. */
INLINE rgba smoke_at(const Frame *frame, ptrdiff_t i) {
    const flue_view *fields = frame->fields;
    const float density = MAX(fields[FLUE_FIELD_DENSITY].data[i], 0.0f);
    rgba smoke = {density, density, density, density};
    if (fields[FLUE_FIELD_RED].data) {
        smoke = (rgba){fields[FLUE_FIELD_RED].data[i], fields[FLUE_FIELD_GREEN].data[i],
                       fields[FLUE_FIELD_BLUE].data[i], density};
    }
    /* What glows is black, like soot. Pale smoke would turn a flame pink. */
    const float kelvin =
        field_at(&fields[FLUE_FIELD_TEMPERATURE], i) * frame->look.temperature_scale;
    const float paleness = CLAMP(1.5f - kelvin * (1.0f / 600), 0.03f, 1.0f);
    smoke *=
        (rgb_of(frame->look.smoke_color) * paleness + (rgba){0, 0, 0, 1}) * frame->look.opacity;
    if (frame->look.fuel_opacity > 0 && fields[FLUE_FIELD_FUEL].data) {
        const float unlit = 1 - smoothstep(field_at(&fields[FLUE_FIELD_TEMPERATURE], i) / 300);
        smoke += (rgba){0.12f, 0.5f, 0.25f, 1} *
                 (fields[FLUE_FIELD_FUEL].data[i] * frame->look.fuel_opacity * unlit);
    }
    return smoke;
}

/* The light given off over the same distance. */
INLINE rgba emission(const Frame *frame, float temperature, float burning) {
    const Look *look = &frame->look;
    const float kelvin = temperature * look->temperature_scale;
    burning = CLAMP(burning, 0.0f, 1e4f);
    rgba light =
        flame_light(&frame->renderer->flames, kelvin) * (look->flame + look->reaction * burning);
    if (look->blue > 0) {
        light +=
            (rgba){0.04f, 0.16f, 1, 0} * (look->blue * burning * smoothstep((1250 - kelvin) / 600));
    }
    return light;
}

/* In place of smoke_at for CONTENT_MOTION: the screen velocity, weighed by all that shows. */
INLINE rgba motion_at(const Frame *frame, ptrdiff_t i) {
    const float velocity[3] = {velocity_at(frame, 0, i), velocity_at(frame, 1, i),
                               velocity_at(frame, 2, i)};
    const float depth =
        smoke_at(frame, i)[3] + emission(frame, field_at(&frame->fields[FLUE_FIELD_TEMPERATURE], i),
                                         field_at(&frame->fields[FLUE_FIELD_FLAME], i))[0];
    const Camera *camera = &frame->camera;
    return (rgba){dot3(velocity, camera->right) * camera->scale,
                  -dot3(velocity, camera->up) * camera->scale, 0, 1} *
           MIN(depth, 100.0f);
}

#endif

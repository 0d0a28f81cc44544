/* Brush strokes. They take effect at once. */
#include "engine/api/api.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solids.h"

#include <math.h>
#include <string.h>

typedef struct Painting {
    int32_t brush;
    Shape shape;
    Dose dose;
} Painting;

static void carve_wall(flue_sim *sim, const Painting *painting) {
    const int dim = sim->grid.dim;
    /* Any thinner, and the cell centres that it covers would not form an unbroken wall. */
    const CarveArgs args = {shape_thickened(painting->shape, dim, sqrtf((float)dim) / 2),
                            array_of(sim, PAINTED), painting->brush == FLUE_BRUSH_ERASE};
    const Box box = box_intersection(shape_box(&args.shape, dim, SOLID_BAND), grid_box(&sim->grid));
    RUN(sim, carve, args, .box = box);
    solids_rebuild(sim, box);
    sim->progress.unsettled = true;
}

static void paint(flue_sim *sim, void *context) {
    const Painting *painting = context;
    if (painting->brush != FLUE_BRUSH_PAINT && array_of(sim, PAINTED)) {
        carve_wall(sim, painting);
    }
    if (painting->brush != FLUE_BRUSH_WALL) {
        const float softness = painting->shape.radius * (painting->dose.erases ? 0.25f : 0.75f);
        press(sim, &painting->shape, softness, &painting->dose);
        sim->progress.unsettled |= dot3(painting->dose.velocity, painting->dose.velocity) > 0;
    }
}

flue_status flue_paint(flue_sim *sim, const flue_stroke *stroke) {
    NEED_SIM(sim);
    flue_stroke s;
    TRY(adopt(FLUE_STRUCT_STROKE, stroke, &s, &sim->error));
    Painting painting = {s.brush,
                         place_segment(s.from, s.to, s.radius, sim->grid.dim, sim->cell_size),
                         {.erases = s.brush == FLUE_BRUSH_ERASE}};
    if (s.brush == FLUE_BRUSH_PAINT) {
        painting.dose = (Dose){.hold = {s.density, s.temperature, s.fuel}};
        memcpy(painting.dose.velocity, s.velocity, sizeof s.velocity);
        memcpy(painting.dose.color, s.color, sizeof s.color);
    }
    TRY(sim_reserve(sim, s.brush == FLUE_BRUSH_WALL ? ROLE(PAINTED) : dose_roles(&painting.dose),
                    &sim->settings));
    const Box box =
        box_intersection(shape_box(&painting.shape, sim->grid.dim, 0), grid_box(&sim->grid));
    sim_run(sim, box_volume(box), paint, &painting);
    return FLUE_OK;
}

/* Brush strokes. They take effect at once. */
#include "engine/api/following.h"
#include "engine/api/still_air.h"
#include "engine/api/water.h"
#include "engine/api/waves.h"
#include "engine/fluid/hot_gas.h"
#include "engine/liquid/pouring.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solid_bounds.h"
#include "engine/objects/solids.h"

/* The outer fraction of the radius over which a brush fades. These are a matter of taste: paint is
 * soft, and an eraser leaves little behind. */
#define PAINT_SOFTNESS 0.75f
#define ERASER_SOFTNESS 0.25f

/* Cells by which a stroke can reach past its shape, when that is thin. */
#define STROKE_MARGIN 2.0f

typedef struct Painting {
    flue_sim *sim;
    int32_t brush;
    Shape shape;
    Emission emission;
} Painting;

static Emission stroke_emission(const flue_stroke *stroke) {
    Emission emission = {.erases = stroke->brush == FLUE_BRUSH_ERASE};
    if (stroke->brush == FLUE_BRUSH_PAINT) {
        emission.hold[FIELD_DENSITY] = stroke->density;
        emission.hold[FIELD_TEMPERATURE] = stroke->temperature;
        emission.hold[FIELD_FUEL] = stroke->fuel;
        for (int k = 0; k < 3; k++) {
            emission.hold[FIELD_VELOCITY + k] = stroke->velocity[k];
            emission.color[k] = stroke->color[k];
        }
    }
    return emission;
}

static float brush_softness(const Painting *painting) {
    const bool erases = painting->brush == FLUE_BRUSH_ERASE;
    return painting->shape.radius * (erases ? ERASER_SOFTNESS : PAINT_SOFTNESS);
}

static void paint(void *context) {
    const Painting *painting = context;
    Gas *gas = &painting->sim->gas;
    const bool erases = painting->brush == FLUE_BRUSH_ERASE;
    if (painting->brush != FLUE_BRUSH_PAINT && has_field(&gas->domain, FIELD_PAINTED_DISTANCE)) {
        paint_wall(&gas->domain, &painting->sim->objects, &painting->shape, erases);
        gas->needs_projection = true;
    }
    if (painting->brush != FLUE_BRUSH_WALL && air_is_simulated(&painting->sim->liquids)) {
        const float *velocity = &painting->emission.hold[FIELD_VELOCITY];
        emit_in_shape(&gas->domain, &painting->sim->objects, &painting->shape,
                      brush_softness(painting), &painting->emission);
        const Box near = shape_box(&painting->shape, gas->domain.grid.dim, STROKE_MARGIN);
        survey_gas(&gas->domain, &painting->sim->settings, cells_in(&gas->domain, near));
        gas->needs_projection |= dot3(velocity, velocity) > 0;
    }
}

static void paint_detail(const Painting *painting) {
    Detail *detail = painting->sim->detail;
    if (painting->brush == FLUE_BRUSH_WALL) {
        const Shape wall = wall_shape(&painting->shape, sim_dim(painting->sim));
        detail_clear_shape(detail, &wall);
    } else {
        detail_paint(detail, &painting->shape, brush_softness(painting), &painting->emission);
    }
}

static void paint_liquids(flue_sim *sim, const flue_stroke *stroke, const Shape *shape) {
    if (stroke->brush == FLUE_BRUSH_ERASE) {
        erase_liquid(&sim->liquids, shape);
        catch_up_with_particles(sim);
    } else if (stroke->brush == FLUE_BRUSH_PAINT && dot3(stroke->velocity, stroke->velocity) > 0) {
        stir_liquid(&sim->liquids, shape, shape->radius * PAINT_SOFTNESS, stroke->velocity);
    }
}

static flue_status make_room_for(flue_sim *sim, const Painting *painting) {
    const Domain *domain = &sim->gas.domain;
    const int dim = domain->grid.dim;
    const FieldSet fields = emission_fields(&painting->emission);
    if (painting->brush == FLUE_BRUSH_PAINT) {
        TRY(hold_in_window(sim, shape_box(&painting->shape, dim, 1)));
    }
    if (painting->brush == FLUE_BRUSH_WALL) {
        const Shape wall = wall_shape(&painting->shape, dim);
        TRY(hold_in_window(sim, shape_box(&wall, dim, SOLID_BAND)));
        TRY(gas_reserve_solid_rows(&sim->gas, &sim->objects, rows_for_shape(domain, &wall)));
    }
    TRY(sim_reserve(sim, painting->brush == FLUE_BRUSH_WALL ? FIELD_BIT(FIELD_PAINTED_DISTANCE)
                                                            : fields));
    return fields ? wake_air(sim) : FLUE_OK;
}

flue_status flue_paint(flue_sim *sim, const flue_stroke *stroke) {
    REQUIRE_SIM(sim);
    const Domain *domain = &sim->gas.domain;
    const int dim = domain->grid.dim;
    flue_stroke own;
    TRY(copy_in(FLUE_STRUCT_STROKE, stroke, &own, &sim->error));
    solids_catch_up_now(&sim->gas.domain, &sim->objects);
    if (sim->waves) { /* there is no air to hold these */
        own.density = own.temperature = own.fuel = 0;
    }
    if (sim->waves && domain->grid.cells[1] == 1) { /* a row is drawn from the side */
        own.from[1] = own.to[1] = domain->cell_size / 2;
    }
    Painting painting = {.sim = sim,
                         .brush = own.brush,
                         .shape =
                             place_segment(own.from, own.to, own.radius, dim, domain->cell_size),
                         .emission = stroke_emission(&own)};
    if (own.brush == FLUE_BRUSH_POUR) {
        return pour_in_shape(sim, &painting.shape, own.liquid, own.velocity);
    }
    const Box touched = sim->touched;
    const flue_status status = make_room_for(sim, &painting);
    if (status != FLUE_OK) {
        sim->touched = touched; /* or the next window would hold a stroke that was never made */
        return status;
    }
    const Box covered = cells_in(domain, shape_box(&painting.shape, dim, 0));
    runtime_run(&sim->runtime, box_volume(covered), paint, &painting);
    paint_detail(&painting);
    paint_liquids(sim, &own, &painting.shape);
    if (sim->waves && own.brush == FLUE_BRUSH_PAINT) {
        ripple_with_stroke(sim, &own);
    }
    return FLUE_OK;
}

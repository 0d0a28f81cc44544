/* No wave comes in from a sea at rest, so the Riemann invariant that enters keeps its value there:
 * the outward velocity is 2 (sqrt(g h) - sqrt(g h_rest)) (Flather, 1976, for small waves). The face
 * is half a cell from the centre that gives h, so it relaxes to that velocity over the time that a
 * wave takes to come. That makes the condition second order for a wave that meets the side
 * squarely. One at 45 degrees leaves a sixth of itself behind. */
#include "engine/waves/open_sides.h"

#include "engine/core/numbers.h"

#include <math.h>

typedef struct SideArgs {
    Waves waves;
    float dt_over_h;
    float outwards;    /* -1 or 1 */
    ptrdiff_t to_cell; /* from a face's index */
    Solids solids;
    int axis;
    float *velocity, *flux;
    const float *outflow;
} SideArgs;

static bool is_open(const Waves *waves, int side) {
    return side / 2 < wave_axes(waves) && waves->domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN;
}

static Box side_faces(const Grid *grid, int side) {
    Box faces = grid_box(grid);
    faces.low[side / 2] = side % 2 ? grid->cells[side / 2] : 0;
    faces.high[side / 2] = faces.low[side / 2] + 1;
    return faces;
}

static SideArgs side_args(const Waves *waves, int side, float dt) {
    const Domain *domain = waves->domain;
    return (SideArgs){.waves = *waves,
                      .dt_over_h = dt / domain->cell_size,
                      .outwards = side % 2 ? 1.0f : -1.0f,
                      .to_cell = side % 2 ? -domain->grid.stride[side / 2] : 0,
                      .solids = domain_solids(domain),
                      .axis = side / 2,
                      .velocity = field_array(domain, FIELD_VELOCITY + side / 2)};
}

static float sea_depth(const Waves *waves, ptrdiff_t cell) {
    return MAX(-ground_level(waves, cell), 0);
}

static float open_fraction(const SideArgs *args, const Span *span, const int face[3]) {
    const Solids *solids = &args->solids;
    return span->cut ? solids->open[args->axis][solid_row(solids, face[1], 0) + face[0]] : 1;
}

float open_side_speed(const Waves *waves) {
    const Grid *grid = &waves->domain->grid;
    float deepest = 0;
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2;
        const ptrdiff_t first = side % 2 ? (grid->cells[axis] - 1) * grid->stride[axis] : 0;
        for (int k = 0; is_open(waves, side) && k < grid->cells[!axis]; k++) {
            deepest = MAX(deepest, sea_depth(waves, first + k * grid->stride[!axis]));
        }
    }
    return sqrtf(waves->def.gravity * deepest);
}

static void radiate(const void *context, const Span *span) {
    const SideArgs *args = context;
    const Waves *waves = &args->waves;
    FOR_CELLS (span, at, i) {
        const float inside = sqrtf(waves->def.gravity * water_depth(waves, i + args->to_cell));
        const float outside = sqrtf(waves->def.gravity * sea_depth(waves, i + args->to_cell));
        const float target = args->outwards * MAX(2 * (inside - outside), -outside);
        const float courant = MAX(inside, outside) * args->dt_over_h;
        if (open_fraction(args, span, at) > 0) {
            args->velocity[i] += 2 * courant / (1 + courant) * (target - args->velocity[i]);
        }
    }
}

void radiate_through_open_sides(const Waves *waves, float dt) {
    const Domain *domain = waves->domain;
    for (int side = 0; side < 4; side++) {
        if (is_open(waves, side)) {
            const SideArgs args = side_args(waves, side, dt);
            RUN_FUNCTION(domain, radiate, "open side", args, .box = side_faces(&domain->grid, side),
                         .reach = side == FLUE_TOP, .cut_distance = CUT_DISTANCE,
                         .out = {field_output(domain, FIELD_VELOCITY + args.axis)});
        }
    }
}

static void set_flux(const void *context, const Span *span) {
    const SideArgs *args = context;
    FOR_CELLS (span, at, i) {
        const ptrdiff_t cell = i + args->to_cell;
        const float depth = (water_depth(&args->waves, cell) + sea_depth(&args->waves, cell)) / 2;
        const float speed = open_fraction(args, span, at) * -args->outwards * args->velocity[i];
        const float inflow = MAX(speed, 0) * args->dt_over_h * depth;
        args->flux[i] = args->outwards * (args->outflow[cell] - inflow);
    }
}

void set_open_side_fluxes(const Waves *waves, float dt, float *outflow[2][2],
                          float *const flux[2]) {
    const Domain *domain = waves->domain;
    for (int side = 0; side < 4; side++) {
        if (is_open(waves, side)) {
            SideArgs args = side_args(waves, side, dt);
            args.flux = flux[args.axis];
            args.outflow = outflow[args.axis][side % 2];
            const Halo *ghosts = &domain->boundary.ghosts[FIELD_VELOCITY + args.axis];
            RUN_FUNCTION(domain, set_flux, "open side", args,
                         .box = side_faces(&domain->grid, side), .reach = side == FLUE_TOP,
                         .cut_distance = CUT_DISTANCE,
                         .out = {{.values = args.flux, .halo = ghosts}});
        }
    }
}

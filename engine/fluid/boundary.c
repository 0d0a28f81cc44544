#include "engine/fluid/boundary.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "kernels/kernels.h"

#include <math.h>

static const char *const side_names[6] = {"left", "right", "bottom", "top", "back", "front"};

flue_status boundary_check(const flue_grid *domain, flue_error *error) {
    double net = 0, gross = 0;
    bool has_open = false;
    for (int side = 0; side < (domain->cells[2] > 0 ? 6 : 4); side++) {
        const int kind = domain->boundary[side], cells = domain->cells[side / 2];
        const double across = (double)domain->side_velocity[side][side / 2];
        if (kind == FLUE_BOUNDARY_PERIODIC && domain->boundary[side ^ 1] != kind) {
            return REFUSE(error, "%s is periodic, so %s must be too", side_names[side],
                          side_names[side ^ 1]);
        }
        if (kind == FLUE_BOUNDARY_WALL && across != 0) {
            return REFUSE(error, "%s_velocity goes through the wall: make that side an inflow",
                          side_names[side]);
        }
        if (kind == FLUE_BOUNDARY_INFLOW) {
            net += (side % 2 ? -across : across) / cells;
            gross += fabs(across) / cells;
        }
        has_open |= kind == FLUE_BOUNDARY_OPEN;
    }
    if (!has_open && fabs(net) > 1e-4 * gross) {
        return REFUSE(error, "the inflow has no way out: make a side open");
    }
    return FLUE_OK;
}

static void fix(GhostRule *edge, float value) {
    edge->scale = 0;
    edge->offset = value;
}

/* The ghost mirrors the node, so that the side between them has this value. */
static void mirror(GhostRule *edge, float value) {
    edge->scale = -1;
    edge->offset = 2 * value;
}

static void set_scalar_side(Boundary *b, const flue_grid *domain, int side) {
    const int axis = side / 2, up = side % 2, kind = domain->boundary[side];
    const bool inflow = kind == FLUE_BOUNDARY_INFLOW, heated = domain->side_heated[side];
    if (inflow || kind == FLUE_BOUNDARY_OPEN) {
        fix(&b->smoke.rule[axis][up], inflow ? domain->side_density[side] : 0);
        fix(&b->fuel.rule[axis][up], 0);
        fix(&b->temperature.rule[axis][up], heated ? domain->side_temperature[side] : 0);
    } else if (heated) {
        mirror(&b->temperature.rule[axis][up], domain->side_temperature[side]);
    }
    if (kind == FLUE_BOUNDARY_OPEN) {
        mirror(&b->pressure.rule[axis][up], 0);
    }
}

static void set_velocity_side(Boundary *b, const flue_grid *domain, int side, int c, float wind) {
    const int axis = side / 2, up = side % 2, kind = domain->boundary[side];
    const bool driven = kind == FLUE_BOUNDARY_WALL || kind == FLUE_BOUNDARY_INFLOW;
    const float speed = driven ? domain->side_velocity[side][c] : 0;
    GhostRule *edge = &b->velocity[c].rule[axis][up];
    if (kind != FLUE_BOUNDARY_OPEN && c == axis) { /* the face on the side is itself fixed */
        fix(edge, speed);
        edge->target = up ? edge->target : 0;
    } else if (driven) {
        mirror(edge, speed);
    }
    b->entering[c].rule[axis][up] = *edge;
    if (kind == FLUE_BOUNDARY_OPEN) {
        fix(&b->entering[c].rule[axis][up], wind);
    }
    b->fastest = MAX(b->fastest, fabsf(kind == FLUE_BOUNDARY_OPEN ? wind : speed));
}

/* A trace stops on a wall, and at the ghost of a side that lets air in. */
static void set_trace_limits(Boundary *b, const flue_grid *domain, int side, int stagger) {
    const int axis = side / 2, up = side % 2, kind = domain->boundary[side];
    const bool lets_in =
        kind == FLUE_BOUNDARY_OPEN || (kind == FLUE_BOUNDARY_INFLOW && stagger == CENTERS);
    const float past = lets_in ? 1 : stagger == axis ? (float)up : 0.5f;
    if (up) {
        b->high[stagger][axis] = (float)(b->nodes[stagger].high[axis] - 1) + past;
    } else {
        b->low[stagger][axis] = -past;
    }
}

static Halo let_out(const flue_grid *domain, Halo halo) {
    for (int side = 0; side < 6; side++) {
        if (domain->boundary[side] == FLUE_BOUNDARY_OPEN) {
            halo.rule[side / 2][side % 2].scale = 1;
            halo.rule[side / 2][side % 2].offset = 0;
        }
    }
    return halo;
}

Boundary boundary_make(const flue_grid *domain, const Grid *grid, const float wind[3]) {
    Boundary b = {0};
    b.continued = halo_zero_gradient(grid->cells, grid->periodic);
    b.unwrapped = halo_zero_gradient(grid->cells, (bool[3]){false});
    b.smoke = b.temperature = b.fuel = b.pressure = b.continued;
    b.nodes[CENTERS] = grid_box(grid);
    for (int c = 0; c < grid->dim; c++) {
        b.nodes[c] = grid_box(grid);
        b.nodes[c].high[c] += domain->boundary[2 * c + 1] == FLUE_BOUNDARY_OPEN;
        b.velocity[c] = b.entering[c] = halo_zero_gradient(b.nodes[c].high, grid->periodic);
        int faces[3] = {grid->cells[0], grid->cells[1], grid->cells[2]};
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        faces[c] += !grid->periodic[c];
        b.faces[c] = halo_zero_gradient(faces, grid->periodic);
    }
    for (int side = 0; side < 2 * grid->dim; side++) {
        if (grid->periodic[side / 2]) {
            continue;
        }
        set_scalar_side(&b, domain, side);
        set_trace_limits(&b, domain, side, CENTERS);
        for (int c = 0; c < grid->dim; c++) {
            set_velocity_side(&b, domain, side, c, wind[c]);
            set_trace_limits(&b, domain, side, c);
        }
        b.has_inflow |= domain->boundary[side] == FLUE_BOUNDARY_INFLOW;
    }
    b.leaving_smoke = let_out(domain, b.smoke);
    b.leaving_heat = let_out(domain, b.temperature);
    return b;
}

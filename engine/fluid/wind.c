#include "engine/fluid/wind.h"

#include "engine/core/numbers.h"

#include <math.h>

static bool has_sides_of_kind(const Domain *domain, int axis, int kind) {
    const int low_side = 2 * axis;
    return domain->boundary.kind[low_side] == kind && domain->boundary.kind[low_side + 1] == kind;
}

static bool blows_freely(const flue_settings *settings, int axis) {
    return settings->wind[axis] != 0 && settings->wind_drag == 0;
}

typedef struct Start {
    const Domain *domain;
    int field;
    float speed;
} Start;

static void fill_component(void *context) {
    const Start *start = context;
    const Box nodes = field_nodes(start->domain, start->field);
    fill_array(start->domain, field_array(start->domain, start->field), start->speed, nodes);
    fill_ghosts(start->domain, start->field, nodes);
}

static bool is_still(const Domain *domain, int axis) {
    const Grid *grid = &domain->grid;
    const float *velocity = field_array(domain, FIELD_VELOCITY + axis);
    const Box own = own_cells(grid);
    bool moves = false;
    for (int z = own.low[2]; z < own.high[2]; z++) {
        for (int y = own.low[1]; y < own.high[1]; y++) {
            for (int x = 0; x < grid->cells[0]; x++) {
                moves |= velocity[grid_index(grid, x, y, z)] != 0;
            }
        }
    }
    return !ranks_any(grid->slabs.ranks, moves);
}

bool start_wind(Domain *domain, const flue_settings *settings) {
    bool blows = false;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        if (blows_freely(settings, axis) && is_still(domain, axis) &&
            (domain->grid.periodic[axis] || has_sides_of_kind(domain, axis, FLUE_BOUNDARY_OPEN))) {
            Start start = {
                .domain = domain, .field = FIELD_VELOCITY + axis, .speed = settings->wind[axis]};
            runtime_run(domain->runtime, box_volume(grid_box(&domain->grid)), fill_component,
                        &start);
            blows = true;
        }
    }
    return blows;
}

/* The mean velocity through the part of a side that no solid covers, or `otherwise`. */
static float mean_through_side(const Domain *domain, int axis, int up, float otherwise) {
    const Grid *grid = &domain->grid;
    const float *velocity = field_array(domain, FIELD_VELOCITY + axis) + up * grid->stride[axis];
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    Box cells = grid_box(grid);
    cells.low[axis] = up ? cells.high[axis] - 1 : 0;
    cells.high[axis] = cells.low[axis] + 1;
    cells = own_part(grid, cells);
    struct {
        double sum, count;
    } total = {0};
    ranks_begin_turn(grid->slabs.ranks, &total, sizeof total);
    for (int z = cells.low[2]; z < cells.high[2]; z++) {
        for (int y = cells.low[1]; y < cells.high[1]; y++) {
            for (int x = cells.low[0]; x < cells.high[0]; x++) {
                const ptrdiff_t i = grid_index(grid, x, y, z);
                if (!distance || distance[i] > 0) {
                    total.sum += (double)velocity[i];
                    total.count++;
                }
            }
        }
    }
    ranks_end_turn(grid->slabs.ranks, &total, sizeof total);
    return total.count > 0 ? (float)(total.sum / total.count) : otherwise;
}

/* By Bernoulli's equation, a wind W that slows to U at the upwind side has a pressure of
 * (W^2 - U^2) / 2 there. That acts over the grid's length. */
float wind_push(const Domain *domain, const flue_settings *settings, int axis, float dt) {
    if (axis >= domain->grid.dim || !blows_freely(settings, axis) ||
        !has_sides_of_kind(domain, axis, FLUE_BOUNDARY_OPEN)) {
        return 0;
    }
    const float wind = settings->wind[axis];
    const float speed = fabsf(wind);
    const float entering = mean_through_side(domain, axis, wind < 0, wind) * copysignf(1, wind);
    const float length = (float)domain->grid.cells[axis] * domain->cell_size;
    const float gain = (speed * speed - entering * fabsf(entering)) / (2 * length) * dt;
    return copysignf(MAX(MIN(gain, speed - entering), 0), wind);
}

flue_settings settings_in_window(const flue_grid *lattice, const flue_settings *settings) {
    flue_settings in_window = *settings;
    for (int side = 0; side < 6 && lattice->follow; side++) {
        if (side_is_wall(lattice->boundary[side])) {
            in_window.wind[side / 2] = 0;
        }
    }
    return in_window;
}

/* With drag, the air starts at rest and du/dt = wind_drag (wind - u) - velocity_decay u. */
void update_outside_velocity(Domain *domain, const flue_settings *settings, double time) {
    const flue_settings in_window = settings_in_window(&domain->lattice, settings);
    const double drag = (double)settings->wind_drag;
    const double rate = drag + (double)settings->velocity_decay;
    const double share = drag > 0 ? drag / rate * (1 - exp_negative(rate * time)) : 1;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        domain->outside_velocity[axis] = (float)share * in_window.wind[axis];
    }
}

/* Extrapolation is linear, along an axis. Its slope is the lesser of the two nearest (minmod), so
 * it is exact for a pressure that is linear, and does not magnify the peaks at each step of the
 * staircase that the cells make of a surface.
 *
 * The projection adds to the last substep's pressure. A cell that the obstacle has just uncovered
 * had none that was its own, so it is extrapolated to as well, from cells that had. */
#include "engine/fluid/wall_pressure.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"

#include <math.h>

/* Cells. It bounds the walk out of what was uncovered, which max_cfl keeps far shorter. */
enum { LONGEST_WALK = 32 };

static float value_at(const Domain *domain, int field, const int at[3]) {
    return field_array(domain, field)[grid_index(&domain->grid, at[0], at[1], at[2])];
}

bool is_wet_cell(const Domain *domain, const int at[3]) {
    return has_field(domain, FIELD_LIQUID_DISTANCE) &&
           value_at(domain, FIELD_LIQUID_DISTANCE, at) < 0;
}

/* With no open side only differences of pressure have a meaning, and its mean drifts. */
static double ambient_pressure(const Domain *domain) {
    const Grid *grid = &domain->grid;
    for (int side = 0; side < 2 * grid->dim; side++) {
        if (domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN) {
            return 0;
        }
    }
    const float *pressure = field_array(domain, FIELD_PRESSURE);
    const float *to_solid = field_array(domain, FIELD_SOLID_DISTANCE);
    const float *to_liquid = field_array(domain, FIELD_LIQUID_DISTANCE);
    struct {
        double sum;
        int64_t cells;
    } total = {0};
    ranks_begin_turn(grid->slabs.ranks, &total, sizeof total);
    const int rows = grid->dim == 3 ? grid->cells[1] : 1; /* in a slice */
    for (int row = grid->own.low * rows; row < grid->own.high * rows && pressure; row++) {
        const ptrdiff_t first = grid_index(grid, 0, row % grid->cells[1], row / grid->cells[1]);
        for (ptrdiff_t i = first; i < first + grid->cells[0]; i++) {
            if (to_solid[i] > 0 && !(to_liquid && to_liquid[i] < 0)) {
                total.sum += (double)pressure[i];
                total.cells++;
            }
        }
    }
    ranks_end_turn(grid->slabs.ranks, &total, sizeof total);
    return total.sum / (double)MAX(total.cells, 1);
}

/* An extrapolation reads two cells on. From each of those, a walk may cross all that the obstacle
 * has uncovered, and extrapolate again. */
int wall_pressure_reach(const Domain *domain, const Object *obstacle) {
    enum { EXTRAPOLATED_CELLS = 2 };
    const Grid *grid = &domain->grid;
    const Box uncovered = shape_box(&obstacle->previous, grid->dim, 1);
    const int thickness = uncovered.high[slab_axis(grid)] - uncovered.low[slab_axis(grid)];
    return EXTRAPOLATED_CELLS +
           (obstacle->moved ? MIN(thickness, LONGEST_WALK) + EXTRAPOLATED_CELLS : 0);
}

WallPressure wall_pressure(const Gas *gas, const flue_settings *settings, const Object *obstacle) {
    const Domain *domain = &gas->domain;
    return (WallPressure){.domain = domain,
                          .obstacle = obstacle,
                          .solids = domain_solids(domain),
                          .pascals = (double)settings->air_density * (double)domain->cell_size /
                                     (double)gas->last_dt,
                          .ambient = ambient_pressure(domain)};
}

static double stored_pressure(const WallPressure *pressure, const int at[3]) {
    const Domain *domain = pressure->domain;
    if (is_wet_cell(domain, at)) {
        return (double)value_at(domain, FIELD_LIQUID_PRESSURE, at);
    }
    if (!has_field(domain, FIELD_PRESSURE)) {
        return 0;
    }
    return pressure->pascals * ((double)value_at(domain, FIELD_PRESSURE, at) - pressure->ambient);
}

/* Moves `at` across one of its sides, if the same fluid goes on there. */
static bool step_across(const WallPressure *pressure, int at[3], int side) {
    const Grid *grid = &pressure->domain->grid;
    const int axis = side / 2;
    const int32_t links =
        pressure->solids.links[solid_row(&pressure->solids, at[1], at[2]) + at[0]];
    int next[3] = {at[0], at[1], at[2]};
    next[axis] += side % 2 ? 1 : -1;
    if (grid->periodic[axis]) {
        next[axis] = (next[axis] + grid->cells[axis]) % grid->cells[axis];
    }
    if (!(links & LINK_BIT(CENTERS, axis, side % 2)) || next[axis] < 0 ||
        next[axis] >= grid->cells[axis] ||
        is_wet_cell(pressure->domain, next) != is_wet_cell(pressure->domain, at)) {
        return false;
    }
    at[axis] = next[axis];
    return true;
}

typedef double CellPressure(const WallPressure *pressure, const int at[3]);

static double extrapolate(const WallPressure *pressure, CellPressure *read, const int from[3],
                          int side, float distance) {
    const int behind = side ^ 1;
    int at[3] = {from[0], from[1], from[2]};
    const double here = read(pressure, at);
    if (!step_across(pressure, at, behind)) {
        return here;
    }
    const double next = read(pressure, at);
    const double near = here - next;
    const double far = step_across(pressure, at, behind) ? next - read(pressure, at) : near;
    const double slope = near > 0 ? CLAMP(far, 0, near) : CLAMP(far, near, 0);
    return here + (double)distance * slope;
}

static bool was_just_uncovered(const WallPressure *pressure, const int at[3]) {
    const Domain *domain = pressure->domain;
    float center[3];
    grid_cell_center(&domain->grid, at, center);
    return pressure->obstacle->moved && !is_wet_cell(domain, at) &&
           shape_distance(&pressure->obstacle->previous, domain->grid.dim, center) <= SOLID_SKIN;
}

/* The side of a cell that faces most nearly away from the obstacle. */
static int outward_side(const WallPressure *pressure, const int at[3]) {
    const Domain *domain = pressure->domain;
    float center[3], normal[3];
    grid_cell_center(&domain->grid, at, center);
    const float step = gradient_step(solid_distance(domain, pressure->obstacle, center));
    solid_normal(domain, pressure->obstacle, center, step, normal);
    int nearest = 0;
    for (int axis = 1; axis < domain->grid.dim; axis++) {
        nearest = fabsf(normal[axis]) > fabsf(normal[nearest]) ? axis : nearest;
    }
    return 2 * nearest + (normal[nearest] > 0);
}

double pressure_in_cell(const WallPressure *pressure, const int at[3]) {
    if (!was_just_uncovered(pressure, at)) {
        return stored_pressure(pressure, at);
    }
    const int outwards = outward_side(pressure, at);
    int source[3] = {at[0], at[1], at[2]};
    for (int cells = 1; cells <= LONGEST_WALK && step_across(pressure, source, outwards); cells++) {
        if (!was_just_uncovered(pressure, source)) {
            return extrapolate(pressure, stored_pressure, source, outwards ^ 1, (float)cells);
        }
    }
    return stored_pressure(pressure, at);
}

double pressure_towards(const WallPressure *pressure, const int at[3], int side, float distance) {
    return extrapolate(pressure, pressure_in_cell, at, side, distance);
}

/* The load is summed over the faces and the links that the solver itself has closed, so it needs no
 * normals, and sees a thin wall from both sides.
 *
 *   pressure  Each cell of fluid presses on the closed part of each of its faces (Batty, Bertails
 *             and Bridson, 2007). At a face that is wholly closed, its pressure is first
 *             extrapolated to the true surface. Without that, buoyancy would be that of a body
 *             which is half a cell larger all round.
 *   friction  Each closed link of a face that touches a no-slip solid passes on the momentum that
 *             kernels/diffuse.c takes from the air there. That is the part of the stress that comes
 *             from grad u. The part from its transpose is the same as for the solid's own velocity,
 *             and is nearly half of the torque on a spinning disc.
 *
 * One thread sums in double precision, in the order of the cells, and ranks take turns. Lengths
 * here are in cells. */
#include "engine/fluid/loads.h"

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/domain/solid_halo.h"
#include "engine/fluid/wall_pressure.h"
#include "engine/objects/clearance.h"
#include "engine/objects/cut_cells.h"
#include "engine/objects/nearby.h"

#include <string.h>

/* Cells from an obstacle within which a cell may have a face or a link that it has closed. */
#define REACH CUT_DISTANCE

typedef struct LoadSum {
    const Domain *domain;
    const Objects *objects;
    const Object *obstacle;
    Solids solids;
    WallPressure pressure;
    double friction; /* Pa for a difference of 1 m/s across a cell; 0 if the obstacle slips */
    Load load;       /* in Pa on faces of unit area */
} LoadSum;

/* Adds a stress that acts along an axis, on one face's area at a point of the lattice. */
static void add_stress(LoadSum *sum, const float point[3], int axis, double stress) {
    const float *center = sum->obstacle->placed.center;
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    sum->load.force[axis] += stress;
    if (sum->domain->grid.dim == 3 || last != 2) {
        sum->load.torque[next] += stress * (double)(point[last] - center[last]);
    }
    if (sum->domain->grid.dim == 3 || next != 2) {
        sum->load.torque[last] -= stress * (double)(point[next] - center[next]);
    }
}

/* The solid that is first by some measure. Its obstacle is NULL for the painted walls. */
typedef struct Closest {
    const Object *obstacle;
    float distance;
} Closest;

static void keep_closer(Closest *closest, const Object *obstacle, float distance) {
    const bool wins_tie =
        distance == closest->distance && closest->obstacle && obstacle->id < closest->obstacle->id;
    if (distance < closest->distance || wins_tie) {
        *closest = (Closest){.obstacle = obstacle, .distance = distance};
    }
}

static bool is_nearest_solid(const LoadSum *sum, const float point[3]) {
    const Domain *domain = sum->domain;
    Closest closest = {.distance = has_field(domain, FIELD_PAINTED_DISTANCE)
                                       ? painted_distance(domain, point)
                                       : SOLID_BAND};
    Nearby nearby = obstacles_near(domain, sum->objects, point, point, REACH);
    FOR_NEARBY (obstacle, &nearby) {
        keep_closer(&closest, obstacle, solid_distance(domain, obstacle, point));
    }
    return closest.obstacle && closest.obstacle == sum->obstacle;
}

/* How far along a segment of unit length a solid's surface is, or SOLID_BAND if it is not there. */
static float distance_along(const Domain *domain, const Object *obstacle, const float from[3],
                            const float to[3]) {
    const float start = MAX(solid_distance(domain, obstacle, from), 0);
    const float end = solid_distance(domain, obstacle, to);
    if (end <= SOLID_SKIN) {
        return start > MAX(end, 0) ? start / (start - MIN(end, 0)) : 0;
    }
    const bool is_thin_wall =
        obstacle && shape_meets_segment(&obstacle->placed, domain->grid.dim, from, to);
    return is_thin_wall ? start / (start + end) : SOLID_BAND;
}

static Closest first_solid_along(const LoadSum *sum, const float from[3], const float to[3]) {
    const Domain *domain = sum->domain;
    Closest closest = {.distance = has_field(domain, FIELD_PAINTED_DISTANCE)
                                       ? distance_along(domain, NULL, from, to)
                                       : SOLID_BAND};
    Nearby nearby = obstacles_near(domain, sum->objects, from, to, 1);
    FOR_NEARBY (obstacle, &nearby) {
        keep_closer(&closest, obstacle, distance_along(domain, obstacle, from, to));
    }
    return closest;
}

/* The viscosity is kinematic, so hot gas has less friction. Liquids are given none. */
static double friction_in(const LoadSum *sum, const int at[3]) {
    const float *gas_density = field_array(sum->domain, FIELD_GAS_DENSITY);
    const ptrdiff_t i = grid_index(&sum->domain->grid, at[0], at[1], at[2]);
    return is_wet_cell(sum->domain, at)
               ? 0
               : sum->friction * (gas_density ? (double)gas_density[i] : 1);
}

/* At a point of the surface, on a face across an axis. The friction has the sign of the solid's
 * normal. */
static void add_transposed_friction(LoadSum *sum, const float point[3], int axis,
                                    double signed_friction) {
    for (int along = 0; along < sum->domain->grid.dim; along++) {
        if (along == axis) {
            continue;
        }
        float velocity[2];
        for (int up = 0; up < 2; up++) {
            float beside[3] = {point[0], point[1], point[2]};
            beside[along] += up ? 0.5f : -0.5f;
            velocity[up] = object_velocity(sum->objects, sum->obstacle, beside, axis);
        }
        add_stress(sum, point, along, signed_friction * (double)(velocity[1] - velocity[0]));
    }
}

/* Obstacles do not wrap round a periodic side, so what closes a face there may be at either end. */
static void press_on_closed_face(LoadSum *sum, const int at[3], int axis, int up) {
    const Grid *grid = &sum->domain->grid;
    const float outwards = up ? 1 : -1;
    float from[3], to[3];
    grid_cell_center(grid, at, from);
    memcpy(to, from, sizeof to);
    to[axis] += outwards;
    Closest first = first_solid_along(sum, from, to);
    if (first.distance > 1 && grid->periodic[axis] &&
        at[axis] == (up ? grid->cells[axis] - 1 : 0)) {
        from[axis] -= outwards * (float)grid->cells[axis];
        to[axis] -= outwards * (float)grid->cells[axis];
        first = first_solid_along(sum, from, to);
        first.distance = MAX(first.distance, 0.5f);
    }
    if (!first.obstacle || first.obstacle != sum->obstacle) {
        return;
    }
    float surface[3] = {from[0], from[1], from[2]};
    surface[axis] += outwards * first.distance;
    add_stress(sum, surface, axis,
               (double)outwards *
                   pressure_towards(&sum->pressure, at, 2 * axis + up, first.distance));
    if (sum->friction > 0 && sum->obstacle->moved) {
        add_transposed_friction(sum, surface, axis, (double)-outwards * friction_in(sum, at));
    }
}

static void add_pressure(LoadSum *sum, const int at[3], int axis, int up) {
    const Grid *grid = &sum->domain->grid;
    int face[3] = {at[0], at[1], at[2]};
    face[axis] += up;
    const float open = sum->solids.open[axis][solid_row(&sum->solids, face[1], face[2]) + face[0]];
    if (open <= 0) {
        press_on_closed_face(sum, at, axis, up);
    } else if (open < 1) {
        float point[3];
        grid_cell_center(grid, face, point);
        point[axis] -= 0.5f;
        if (is_nearest_solid(sum, point)) {
            const double pressure = pressure_in_cell(&sum->pressure, at);
            add_stress(sum, point, axis, (double)(1 - open) * (up ? pressure : -pressure));
        }
    }
}

/* For the cell's lower face across the axis `stagger`. */
static void add_friction(LoadSum *sum, const int at[3], int stagger) {
    const Grid *grid = &sum->domain->grid;
    const ptrdiff_t i = grid_index(grid, at[0], at[1], at[2]);
    const ptrdiff_t in_solids = solid_row(&sum->solids, at[1], at[2]) + at[0];
    const int32_t links = sum->solids.links[in_solids];
    const bool is_on_side = at[stagger] == 0 && !grid->periodic[stagger];
    float face[3];
    grid_cell_center(grid, at, face);
    face[stagger] -= 0.5f;
    if (!(links & NO_SLIP_BIT(stagger)) || sum->solids.open[stagger][in_solids] <= 0 ||
        is_on_side || !is_nearest_solid(sum, face)) {
        return;
    }
    const float slip = field_array(sum->domain, FIELD_VELOCITY + stagger)[i] -
                       sum->solids.velocity[stagger][in_solids];
    for (int side = 0; side < 2 * grid->dim; side++) {
        const int axis = side / 2;
        if (!(links & LINK_BIT(stagger, axis, side % 2))) {
            const float gap = axis == stagger ? 1 : 0.5f;
            float wall[3] = {face[0], face[1], face[2]};
            wall[axis] += side % 2 ? gap : -gap;
            add_stress(sum, wall, stagger, friction_in(sum, at) * (double)(slip / gap));
        }
    }
}

static void add_cell(LoadSum *sum, const int at[3]) {
    const Grid *grid = &sum->domain->grid;
    for (int axis = 0; axis < grid->dim; axis++) {
        add_pressure(sum, at, axis, 0);
        add_pressure(sum, at, axis, 1);
        if (sum->friction > 0) {
            add_friction(sum, at, axis);
        }
    }
}

/* An obstacle at a periodic side also meets the cells at the far one. */
static Box cells_round(const Domain *domain, const Object *obstacle) {
    const Grid *grid = &domain->grid;
    Box box = cells_in(domain, shape_box(&obstacle->placed, grid->dim, REACH));
    for (int axis = 0; axis < grid->dim && !box_is_empty(box); axis++) {
        if (grid->periodic[axis] && (box.low[axis] == 0 || box.high[axis] == grid->cells[axis])) {
            box.low[axis] = 0;
            box.high[axis] = grid->cells[axis];
        }
    }
    return box;
}

static void fetch_pressure_round(Domain *domain, const Object *obstacle) {
    const Grid *grid = &domain->grid;
    Demand demand = demand_round_slabs(grid, wall_pressure_reach(domain, obstacle));
    demand.readers = slices_of_box(grid, cells_round(domain, obstacle));
    deepen_solid_halo(domain, demand.reach);
    fetch_array(grid, demand, field_array(domain, FIELD_PRESSURE));
}

Load load_on_obstacle(Gas *gas, const Objects *objects, const flue_settings *settings,
                      const Object *obstacle) {
    Domain *domain = &gas->domain;
    if (!is_obstacle(obstacle) || !has_solids(domain) || gas->last_dt == 0) {
        return (Load){0};
    }
    const double h = (double)domain->cell_size;
    const double density = (double)settings->air_density;
    LoadSum sum = {.domain = domain,
                   .objects = objects,
                   .obstacle = obstacle,
                   .solids = domain_solids(domain),
                   .pressure = wall_pressure(gas, settings, obstacle),
                   .friction =
                       obstacle->obstacle.no_slip ? density * (double)settings->viscosity / h : 0};
    const Grid *grid = &domain->grid;
    const Box cells = cells_round(domain, obstacle);
    const Box box = own_part(grid, cells);
    fetch_pressure_round(domain, obstacle);
    begin_turn_in_box(grid, cells, &sum.load, sizeof sum.load);
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            const float *distance = sum.solids.distance + grid_index(&domain->grid, 0, y, z);
            for (int x = box.low[0]; x < box.high[0]; x++) {
                const int at[3] = {x, y, z};
                if (distance[x] > 0 &&
                    (distance[x] < REACH || is_at_periodic_side(&domain->grid, at, 0))) {
                    add_cell(&sum, at);
                }
            }
        }
    }
    end_turn_in_box(grid, cells, &sum.load, sizeof sum.load);
    for (int axis = 0; axis < 3; axis++) {
        sum.load.force[axis] *= cell_volume(domain) / h;
        sum.load.torque[axis] *= cell_volume(domain);
    }
    return sum.load;
}

void add_to_mean_loads(Gas *gas, Objects *objects, const flue_settings *settings,
                       bool starts_frame) {
    FOR_OBJECTS (object, objects) {
        MeanLoad *mean = &object->mean_load;
        if (!mean->is_kept) {
            continue;
        }
        domain_finish(&gas->domain);
        const Load load = load_on_obstacle(gas, objects, settings, object);
        if (starts_frame) {
            *mean = (MeanLoad){.is_kept = true};
        }
        mean->seconds += (double)gas->last_dt;
        const double weight = (double)gas->last_dt / mean->seconds;
        for (int axis = 0; axis < 3; axis++) {
            mean->load.force[axis] += weight * (load.force[axis] - mean->load.force[axis]);
            mean->load.torque[axis] += weight * (load.torque[axis] - mean->load.torque[axis]);
        }
    }
}

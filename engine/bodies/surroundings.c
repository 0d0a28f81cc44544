/* A liquid's acceleration is gravity - grad pressure / density. It is zero at rest, and gravity's
 * in free fall, where there is no pressure and so nothing floats. */
#include "engine/bodies/surroundings.h"

#include "engine/bodies/lattice.h"
#include "engine/core/numbers.h"

#include <math.h>

/* Cells beyond a ball. The pressure of a few cells is too noisy, and a light ball is above most. */
#define PRESSURE_REACH 2.0f

/* Cells. The pressure of SPH is blurred with that of deeper particles above this depth. */
#define LEAST_DEPTH 0.75f

/* In m/s^2. An impact's pressure is an impulse over one step, which the drag passes on anyway. */
#define LARGEST_ACCELERATION 50.0f

/* The heave is sampled this many radii apart, twice on each side. A ball's own waves are up to ten
 * radii long, and cancel in the mean. */
#define HEAVE_SPACING 2.0f

static bool is_solid(const Domain *domain, ptrdiff_t cell) {
    return has_field(domain, FIELD_SOLID_DISTANCE) &&
           field_array(domain, FIELD_SOLID_DISTANCE)[cell] < 0.5f;
}

static bool has_pressure(const Domain *domain, ptrdiff_t cell) {
    return field_array(domain, FIELD_LIQUID_DISTANCE)[cell] < -LEAST_DEPTH &&
           !is_solid(domain, cell);
}

static float density_in(const Liquids *liquids, ptrdiff_t cell) {
    float mass = 0, filled = 0;
    for (int liquid = 0; liquid < liquids->count && liquids->count > 1; liquid++) {
        const float distance = field_array(liquids->domain, FIELD_LEVEL_SET + liquid)[cell];
        const float share = CLAMP(0.5f - distance, 0, 1);
        mass += share * liquids->material[liquid].density;
        filled += share;
    }
    return filled > 0 ? mass / filled : liquids->material[0].density;
}

/* Sums over the faces across each axis that have a pressure on both sides. */
typedef struct Faces {
    float pressure_drop[3]; /* Pa */
    float density[3];       /* kg/m^3 */
    bool is_borne;          /* a solid or the floor is near */
} Faces;

static void add_faces(Faces *faces, const Liquids *liquids, Box cells, const int at[3]) {
    const Domain *domain = liquids->domain;
    const float *pressure = field_array(domain, FIELD_LIQUID_PRESSURE);
    const ptrdiff_t cell = grid_index(&domain->grid, at[0], at[1], at[2]);
    faces->is_borne |= at[1] == 0 || is_solid(domain, cell);
    if (!has_pressure(domain, cell)) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        const ptrdiff_t next = cell + domain->grid.stride[axis];
        if (at[axis] + 1 < cells.high[axis] && has_pressure(domain, next)) {
            faces->pressure_drop[axis] += pressure[cell] - pressure[next];
            faces->density[axis] += (density_in(liquids, cell) + density_in(liquids, next)) / 2;
        }
    }
}

void liquid_acceleration(const Liquids *liquids, const float center[3], float radius,
                         float acceleration[3]) {
    const Domain *domain = liquids->domain;
    const float h = domain->cell_size;
    const Shape ball = {.center = {center[0] / h, center[1] / h, center[2] / h},
                        .radius = radius / h};
    const Box cells = box_intersection(grid_box(&domain->grid),
                                       shape_box(&ball, domain->grid.dim, PRESSURE_REACH));
    Faces faces = {0};
    for (int z = cells.low[2]; z < cells.high[2]; z++) {
        for (int y = cells.low[1]; y < cells.high[1]; y++) {
            for (int x = cells.low[0]; x < cells.high[0]; x++) {
                add_faces(&faces, liquids, cells, (int[3]){x, y, z});
            }
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        const float gravity = axis == 1 ? -liquids->settings->liquid_gravity : 0;
        /* Liquid that is too thin to have a pressure either lies on something, or falls. */
        const float found = faces.density[axis] > 0
                                ? gravity + faces.pressure_drop[axis] / (faces.density[axis] * h)
                                : (faces.is_borne ? 0 : gravity);
        acceleration[axis] = CLAMP(found, -LARGEST_ACCELERATION, LARGEST_ACCELERATION);
    }
}

float liquid_heave(const Liquids *liquids, const float center[3], float radius, float otherwise) {
    const Domain *domain = liquids->domain;
    const float *distance = field_array(domain, FIELD_LIQUID_DISTANCE);
    const float *velocity = field_array(domain, liquid_velocity_field(liquids) + 1);
    float sum = 0;
    int count = 0;
    for (int axis = 0; axis < domain->grid.dim; axis += 2) {
        for (int k = -2; k <= 2; k++) {
            float point[3] = {center[0], center[1] - radius, center[2]};
            point[axis] += (float)k * HEAVE_SPACING * radius;
            point[1] -= MAX(distance[cell_index_at(domain, point)] + 0.5f, 0) * domain->cell_size;
            const ptrdiff_t cell = cell_index_at(domain, point);
            if (k != 0 && distance[cell] < 0 && !is_solid(domain, cell)) {
                sum += (velocity[cell] + velocity[cell + domain->grid.stride[1]]) / 2;
                count++;
            }
        }
    }
    return count > 0 ? sum / (float)count : otherwise;
}

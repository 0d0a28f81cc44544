/* Gathers the fire into point lights. The box is cut into regions, and each region's light lies at
 * the centroid of its emission, with the variance for a radius. So the lights move smoothly.
 *
 * Fire counts only as far as it sees the sky: a fireball that has wrapped itself in soot leaves the
 * ground dark. */
#include "tools/lib/render/volume.h"

/* Regions are cubes. There are this many to the box's height, unless a longer side would then have
 * too many. */
enum { REGIONS_PER_HEIGHT = 4, MAX_REGIONS_PER_SIDE = 10 };
enum { MAX_REGIONS = MAX_REGIONS_PER_SIDE * REGIONS_PER_HEIGHT * MAX_REGIONS_PER_SIDE };

#define MIN_LIGHT_SHARE 0.002 /* a region with less of the fire's light is not worth its cost */
#define FOUR_PI 12.566f

/* In coarse cells squared. It keeps a small flame from making a hot spot. */
#define MIN_RADIUS_SQUARED 4

/* Sums over the cells of a region, each weighted by the light that escapes from it. */
typedef struct Moments {
    double weight;
    double position[3];
    double position_squared;
} Moments;

rgba firelight_at(const FireLights *lights, const float position[3], const float *normal) {
    float total = 0;
    for (int k = 0; k < lights->count; k++) {
        const FireLight *light = &lights->list[k];
        const float to_light[3] = {light->position[0] - position[0],
                                   light->position[1] - position[1],
                                   light->position[2] - position[2]};
        const float distance_squared = dot3(to_light, to_light) + light->radius_squared;
        const float facing = normal ? surface_facing(dot3(to_light, normal), distance_squared) : 1;
        total += light->intensity * facing / distance_squared;
    }
    return lights->color * total;
}

static int region_of(const FineGas *gas, const int cell[3]) {
    const int longest = MAX(gas->box[0], gas->box[2]);
    const int side = MAX(gas->box[1] / REGIONS_PER_HEIGHT, longest / MAX_REGIONS_PER_SIDE) + 1;
    const int x = (gas->first[0] + cell[0]) / side, y = (gas->first[1] + cell[1]) / side;
    const int z = (gas->first[2] + cell[2]) / side;
    return x + MAX_REGIONS_PER_SIDE * (y + REGIONS_PER_HEIGHT * z);
}

/* Adds one cell of the light grid to its region, and returns the light that escapes from it. */
static rgba add_to_region(const Frame *frame, const Volume *volume, const int index[3],
                          rgba emission, Moments regions[MAX_REGIONS]) {
    const LightGrid *grid = &volume->light_grid;
    int cell[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = MIN((int)light_cell_center(grid, index[axis]), frame->gas.cells[axis] - 1);
    }
    const float sky = sky_visibility(volume->sky[packed_index(frame, cell[0], cell[1], cell[2])]);
    const rgba light = emission * WHITE * sky;
    const double weight = brightest(light);
    Moments *region = &regions[region_of(&frame->gas, cell)];
    for (int axis = 0; axis < 3; axis++) {
        const double position = light_cell_center(grid, index[axis]);
        region->position[axis] += weight * position;
        region->position_squared += weight * position * position;
    }
    region->weight += weight;
    return light;
}

/* Fills in the regions' moments, and returns the sum of their light. */
static rgba sum_emission(const Frame *frame, const Volume *volume, Moments regions[MAX_REGIONS]) {
    const LightGrid *grid = &volume->light_grid;
    rgba total = {0};
    for (int z = 0; z < grid->count[2]; z++) {
        for (int y = 0; y < grid->count[1]; y++) {
            const rgba *row = light_row(grid, y, z);
            const Span span = occupied_light_cells(frame, volume, y, z);
            rgba in_row = {0};
            for (int x = span.first; x < span.end; x++) {
                if (brightest(row[x]) > 0) {
                    in_row += add_to_region(frame, volume, (int[3]){x, y, z}, row[x], regions);
                }
            }
            total += in_row;
        }
    }
    return total;
}

static FireLight light_of_region(const Frame *frame, const Volume *volume, const Moments *region) {
    FireLight light;
    double variance = region->position_squared / region->weight;
    for (int axis = 0; axis < 3; axis++) {
        const double mean = region->position[axis] / region->weight;
        light.position[axis] = (float)mean;
        variance -= mean * mean;
    }
    const float factor = (float)frame->gas.factor, side = (float)volume->light_grid.cell_side;
    light.radius_squared = MAX((float)variance, 0.0f) + MIN_RADIUS_SQUARED * factor * factor;
    light.intensity = (float)region->weight * side * side * side * volume->cell_length *
                      frame->look.firelight / FOUR_PI;
    return light;
}

static int count_regions_above(const Moments regions[MAX_REGIONS], double weight) {
    int count = 0;
    for (int k = 0; k < MAX_REGIONS; k++) {
        count += regions[k].weight > weight;
    }
    return count;
}

void find_fire_lights(Frame *frame, const Volume *volume) {
    Moments regions[MAX_REGIONS] = {0};
    const rgba total = sum_emission(frame, volume, regions);
    const float strength = MAX(brightest(total), 1e-20f);
    double min_weight = MIN_LIGHT_SHARE * (double)strength;
    while (count_regions_above(regions, min_weight) > MAX_FIRE_LIGHTS) {
        min_weight *= 1.1;
    }
    FireLights *lights = &frame->fire_lights;
    *lights = (FireLights){.color = total / strength};
    for (int k = 0; k < MAX_REGIONS; k++) {
        if (regions[k].weight > min_weight) {
            lights->list[lights->count++] = light_of_region(frame, volume, &regions[k]);
        }
    }
}

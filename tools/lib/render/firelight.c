/* The light that a 3D fire throws on smoke, solids and the ground, from a few point lights. */
#include "tools/lib/render/volume.h"

#include <math.h>

enum { BRICK_LAYERS_PER_BATCH = 2 };

/* The lights are summed from every second cell along each axis. */
enum { SAMPLE_STEP = 2, CELLS_PER_SAMPLE = SAMPLE_STEP * SAMPLE_STEP * SAMPLE_STEP };

#define MIN_LIGHT_KELVIN 400   /* above ambient; cooler gas is too dim to light anything */
#define MIN_LIGHT_SHARE 0.002f /* a region with less of the fire's light is not worth its cost */
#define MIN_RADIUS_SQUARED 4   /* cells squared; keeps a small flame from making a hot spot */
#define FOUR_PI 12.566f

/* Sums over the cells of a region, each weighted by the red light that it emits. */
typedef struct Moments {
    float weight;
    float position[3];
    float position_squared;
} Moments;

float firelight_at(const Volume *volume, const float position[3], const float *normal) {
    float total = 0;
    for (int k = 0; k < volume->light_count; k++) {
        const FireLight *light = &volume->lights[k];
        const float to_light[3] = {light->position[0] - position[0],
                                   light->position[1] - position[1],
                                   light->position[2] - position[2]};
        const float distance_squared = dot3(to_light, to_light) + light->radius_squared;
        const float facing = normal ? surface_facing(dot3(to_light, normal), distance_squared) : 1;
        total += light->intensity * facing / distance_squared;
    }
    return total;
}

static int region_of(const int cells[3], int x, int y, int z) {
    const int n = LIGHT_REGIONS_PER_AXIS;
    return n * x / cells[0] + n * (n * y / cells[1] + n * (n * z / cells[2]));
}

/* Adds the emitting cells to their regions' moments, and returns the sum of their light. */
static rgba sum_emission(const Frame *frame, Moments regions[MAX_FIRE_LIGHTS]) {
    const int *cells = frame->info.cells;
    const float *temperature = frame->fields[FLUE_FIELD_TEMPERATURE].data;
    const flue_view *burn_rate = &frame->fields[FLUE_FIELD_FLAME];
    rgba total = {0};
    if (!temperature) {
        return total;
    }
    for (int z = 0; z < cells[2]; z += SAMPLE_STEP) {
        for (int y = 0; y < cells[1]; y += SAMPLE_STEP) {
            for (int x = 0; x < cells[0]; x += SAMPLE_STEP) {
                const ptrdiff_t i = cell_index(frame, x, y, z);
                if (temperature[i] * frame->look.temperature_scale > MIN_LIGHT_KELVIN) {
                    const rgba light = emission(frame, temperature[i], field_at(burn_rate, i));
                    const float weight = light[CHANNEL_RED];
                    const float position[3] = {(float)x, (float)y, (float)z};
                    Moments *region = &regions[region_of(cells, x, y, z)];
                    for (int axis = 0; axis < 3; axis++) {
                        region->position[axis] += weight * position[axis];
                    }
                    region->position_squared += weight * dot3(position, position);
                    region->weight += weight;
                    total += light;
                }
            }
        }
    }
    return total;
}

/* The light lies at the centroid of the region's emission, and its variance gives the radius. */
static FireLight light_of_region(const Frame *frame, const Moments *region) {
    FireLight light;
    for (int axis = 0; axis < 3; axis++) {
        light.position[axis] = region->position[axis] / region->weight;
    }
    const float variance =
        region->position_squared / region->weight - dot3(light.position, light.position);
    light.radius_squared = MAX(variance, 0.0f) + MIN_RADIUS_SQUARED;
    light.intensity = region->weight * (float)CELLS_PER_SAMPLE *
                      (float)REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->info.cells[1] *
                      frame->look.firelight / FOUR_PI;
    return light;
}

/* A row of this job is a layer of bricks at one z. */
static void light_brick_corners(const Frame *frame, const void *context, int first, int end,
                                rgba *scratch) {
    (void)frame;
    (void)scratch;
    const Volume *volume = context;
    for (int z = first; z < end; z++) {
        float *out = volume->firelight + (ptrdiff_t)z * volume->bricks[0] * volume->bricks[1];
        for (int y = 0; y < volume->bricks[1]; y++) {
            for (int x = 0; x < volume->bricks[0]; x++) {
                const float corner[3] = {(float)(BRICK_SIZE * x), (float)(BRICK_SIZE * y),
                                         (float)(BRICK_SIZE * z)};
                *out++ = firelight_at(volume, corner, NULL);
            }
        }
    }
}

bool compute_firelight(Frame *frame, Volume *volume) {
    Moments regions[MAX_FIRE_LIGHTS] = {0};
    const rgba total = sum_emission(frame, regions);
    for (int k = 0; k < MAX_FIRE_LIGHTS; k++) {
        if (regions[k].weight > MIN_LIGHT_SHARE * total[CHANNEL_RED]) {
            volume->lights[volume->light_count++] = light_of_region(frame, &regions[k]);
        }
    }
    volume->fire_color = total / MAX(total[CHANNEL_RED], 1e-20f);

    const int *bricks = volume->bricks;
    const size_t brick_count = (size_t)bricks[0] * (size_t)bricks[1] * (size_t)bricks[2];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_FIRELIGHT];
    CHECK(buffer_reserve(buffer, brick_count * sizeof(float), frame->problem));
    volume->firelight = buffer->data;
    return parallel_rows(frame, bricks[2], BRICK_LAYERS_PER_BATCH, 0, light_brick_corners, volume);
}

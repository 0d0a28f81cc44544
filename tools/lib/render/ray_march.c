/* Shading in 3D, by ray marching with front-to-back compositing and empty-space skipping.
 *
 * A step of length ds, with extinction s and source L (scattered or emitted light), does
 *
 *     transmittance /= 1 + s ds
 *     light += transmittance L ds
 *
 * which is the backward Euler step of the volume rendering equation, and is stable however dense
 * the smoke is.
 *
 * A single ray would spend most of its time waiting for voxels. So the rays of a tile of pixels
 * advance together as a packet: their loads overlap and share cache lines, and the arithmetic
 * between the loads is vectorised. */
#include "tools/lib/render/rays.h"

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

enum { TILE_SIZE = 4, PACKET_RAYS = TILE_SIZE * TILE_SIZE, ROWS_PER_BATCH = 3 * TILE_SIZE };

/* The step in cells, for QUALITY_FINAL and for the rest. Longer steps are faster, but grainier. */
#define FINAL_STEP 0.6f
#define PREVIEW_STEP 1.25f

/* Thin, cool smoke has no detail to miss, so a preview takes double steps below both of these. */
#define HAZE_EXTINCTION 0.5f
#define HAZE_KELVIN 200

/* A ray ends once less than this fraction of the light behind gets through: about 1/255. */
#define MIN_TRANSMITTANCE 0.004f

/* Each ray starts a different fraction of a step in, which turns banding into fine grain. These are
 * 1/p and 1/p^2 for the plastic number p, and make the low-discrepancy sequence known as R2. */
#define JITTER_PER_COLUMN 0.7548777f
#define JITTER_PER_ROW 0.5698403f

enum { PREFETCH_CELLS = 5 }; /* how far ahead of a ray its voxels are prefetched */

/* A skip ends this many cells short of an occupied brick, since a sample's filter reaches in. */
enum { SKIP_MARGIN = 2 };

/* A vectorised loop over all rays of a packet, and a scalar one over those set in a mask. */
#define FOR_RAYS(k) _Pragma("omp simd") for (int k = 0; k < PACKET_RAYS; k++)
#define FOR_BITS(k, mask) for (unsigned remaining = (mask), k; take_lowest_bit(&remaining, &k);)

/* Clears the lowest set bit and finds its index, or returns false if there is none. */
INLINE bool take_lowest_bit(unsigned *mask, unsigned *index) {
    if (*mask == 0) {
        return false;
    }
    *index = (unsigned)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return true;
}

/* The rays of one tile, row by row. Distances are in cells. */
typedef struct Packet {
    Voxel sample[PACKET_RAYS];                         /* at t */
    rgba scattered[PACKET_RAYS], emitted[PACKET_RAYS]; /* the light gathered so far */
    float origin[3][PACKET_RAYS], direction[3][PACKET_RAYS];
    float t[PACKET_RAYS];      /* the present distance along the ray */
    float t_exit[PACKET_RAYS]; /* where it leaves the volume */
    float last_step[PACKET_RAYS];
    float skip[PACKET_RAYS];          /* the empty space ahead of t */
    float transmittance[PACKET_RAYS]; /* from t to the eye */
    float last_solid_level[PACKET_RAYS];
    ptrdiff_t prefetch_offset[PACKET_RAYS]; /* in voxels */

    /* Masks with a bit for each ray. */
    unsigned active;     /* is still marching */
    unsigned hit_solid;  /* has ended on a solid */
    unsigned near_solid; /* has come within half a cell of one */
} Packet;

INLINE Ray packet_ray(const Packet *packet, unsigned k) {
    return (Ray){
        .origin = {packet->origin[0][k], packet->origin[1][k], packet->origin[2][k]},
        .direction = {packet->direction[0][k], packet->direction[1][k], packet->direction[2][k]}};
}

/* Returns a mask of the rays whose value is above the limit. */
INLINE unsigned mask_above(const float values[PACKET_RAYS], float limit) {
    unsigned mask = 0;
#if defined(__SSE__)
    for (int k = 0; k < PACKET_RAYS; k += 4) {
        const __m128 is_above = _mm_cmpgt_ps(_mm_loadu_ps(values + k), _mm_set1_ps(limit));
        mask |= (unsigned)_mm_movemask_ps(is_above) << k;
    }
#else
    for (int k = 0; k < PACKET_RAYS; k++) {
        mask |= (unsigned)(values[k] > limit) << k;
    }
#endif
    return mask;
}

INLINE float base_step(bool is_final) {
    return is_final ? FINAL_STEP : PREVIEW_STEP;
}

/* Returns the ray through a point of the layers, given in pixels. Its origin is in the plane of the
 * camera's target, so it usually enters the volume at a negative t. */
INLINE Ray camera_ray(const Frame *frame, float x, float y) {
    const Camera *camera = &frame->camera;
    const float right =
        (x / (float)frame->scattered.width - 0.5f) * (float)camera->width / camera->scale;
    const float up =
        (0.5f - y / (float)frame->scattered.height) * (float)camera->height / camera->scale;
    Ray ray;
    for (int axis = 0; axis < 3; axis++) {
        const float offset = right * camera->right[axis] + up * camera->up[axis];
        ray.origin[axis] = (camera->target[axis] + offset) / frame->info.cell_size - 0.5f;
        ray.direction[axis] = offset * camera->inverse_distance - camera->back[axis];
    }
    const float inverse_length = 1 / sqrtf(dot3(ray.direction, ray.direction));
    for (int axis = 0; axis < 3; axis++) {
        ray.direction[axis] *= inverse_length;
    }
    return ray;
}

/* Starts ray k of the packet, through the point `subpixel` of a pixel. */
INLINE void start_ray(const Frame *frame, const Volume *volume, float column, float row,
                      const float subpixel[2], bool is_final, int k, Packet *packet) {
    const float jitter = JITTER_PER_COLUMN * column + JITTER_PER_ROW * row;
    const Ray ray = camera_ray(frame, column + subpixel[0], row + subpixel[1]);
    packet->prefetch_offset[k] = 0;
    for (int axis = 0; axis < 3; axis++) {
        packet->prefetch_offset[k] +=
            (int)(PREFETCH_CELLS * ray.direction[axis]) * volume->stride[axis];
        packet->origin[axis][k] = ray.origin[axis];
        packet->direction[axis][k] = ray.direction[axis];
    }
    float t_enter = 0;
    const bool enters = intersect_bounds(&ray, frame->info.cells, &t_enter, &packet->t_exit[k]);
    packet->t[k] = enters ? t_enter + (jitter - floorf(jitter)) * base_step(is_final) : 0;
    packet->active |= (unsigned)(enters && packet->t[k] < packet->t_exit[k]) << k;
    packet->sample[k] = (Voxel){0};
    packet->scattered[k] = (rgba){0};
    packet->emitted[k] = (rgba){0};
    packet->last_step[k] = base_step(is_final);
    packet->skip[k] = 0;
    packet->transmittance[k] = 1;
    packet->last_solid_level[k] = 0;
}

/* Starts the rays of the tile whose top left pixel is (x, y). */
INLINE void start_packet(const Frame *frame, const Volume *volume, int x, int y,
                         const float subpixel[2], bool is_final, Packet *packet) {
    packet->active = 0;
    packet->hit_solid = 0;
    packet->near_solid = 0;
    for (int k = 0; k < PACKET_RAYS; k++) {
        const int column = x + k % TILE_SIZE;
        const int row = y + k / TILE_SIZE;
        start_ray(frame, volume, (float)column, (float)row, subpixel, is_final, k, packet);
    }
}

/* Samples the volume for each active ray, or finds how far the ray can skip through empty space. */
INLINE void sample_packet(const Volume *volume, const int cells[3], bool is_final, Packet *packet) {
    float weights[9][PACKET_RAYS]; /* three for each axis */
    int32_t first_voxel[3][PACKET_RAYS];
    int32_t brick[PACKET_RAYS] = {0};
    for (int axis = 2; axis >= 0; axis--) {
        const int bricks = volume->bricks[axis];
        const float upper_bound = (float)cells[axis];
        float(*weight)[PACKET_RAYS] = weights + (ptrdiff_t)3 * axis;
        FOR_RAYS (k) {
            const float position =
                CLAMP(packet->origin[axis][k] + packet->t[k] * packet->direction[axis][k], -1.0f,
                      upper_bound);
            first_voxel[axis][k] =
                filter_weights(position, is_final, &weight[0][k], &weight[1][k], &weight[2][k]);
            brick[k] = brick[k] * bricks + (int)(position * (1.0f / BRICK_SIZE));
        }
    }
    FOR_BITS (k, packet->active) {
        const int empty_cells = BRICK_SIZE * (volume->brick_distance[brick[k]] - 1) - SKIP_MARGIN;
        if (empty_cells > 0) {
            packet->skip[k] = (float)empty_cells;
            packet->sample[k] = (Voxel){0};
            continue;
        }
        const Voxel *first = volume->voxels + first_voxel[0][k] +
                             first_voxel[1][k] * volume->stride[1] +
                             first_voxel[2][k] * volume->stride[2];
        __builtin_prefetch(first + packet->prefetch_offset[k]);
        __builtin_prefetch(first + packet->prefetch_offset[k] + volume->stride[2]);
        interpolate_voxels(volume, first, &weights[0][k], PACKET_RAYS, is_final,
                           &packet->sample[k]);
    }
}

/* Ends a ray that has entered a solid. The surface is interpolated between its last two samples. */
INLINE void end_on_solid(const Frame *frame, const Volume *volume, unsigned k, Packet *packet) {
    const float level = packet->sample[k][VOXEL_SOLID_LEVEL];
    const float overshoot = (level - SURFACE_LEVEL) / (level - packet->last_solid_level[k]);
    const Ray ray = packet_ray(packet, k);
    float position[3];
    point_on_ray(&ray, packet->t[k] - packet->last_step[k] * overshoot, position);
    packet->scattered[k] += shade_solid(frame, volume, position) * packet->transmittance[k];
    packet->transmittance[k] = 0;
    packet->hit_solid |= 1u << k;
}

/* Composites each active ray's sample, and moves the ray on by a step and any skip. */
INLINE void advance_packet(const Frame *frame, const Volume *volume, bool is_final,
                           Packet *packet) {
    const float base = base_step(is_final);
    const float cell_length = REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->info.cells[1];
    const float temperature_scale = frame->look.temperature_scale;

    /* Transposes the samples into an array for each channel. */
    float extinction[PACKET_RAYS], kelvin[PACKET_RAYS], burn_rate[PACKET_RAYS];
    float solid_level[PACKET_RAYS];
    FOR_RAYS (k) {
        const float *sample = (const float *)packet->sample + (ptrdiff_t)VOXEL_CHANNELS * k;
        extinction[k] = sample[VOXEL_EXTINCTION];
        kelvin[k] = sample[VOXEL_TEMPERATURE] * temperature_scale;
        burn_rate[k] = sample[VOXEL_BURN_RATE];
        solid_level[k] = sample[VOXEL_SOLID_LEVEL];
    }
    const unsigned in_solid = mask_above(solid_level, SURFACE_LEVEL);
    const unsigned near_solid = mask_above(solid_level, NEAR_SURFACE_LEVEL);
    const unsigned emitting = mask_above(kelvin, MIN_EMISSION_KELVIN) | mask_above(burn_rate, 0);
    FOR_BITS (k, in_solid & packet->active) {
        end_on_solid(frame, volume, k, packet);
    }

    float weight[PACKET_RAYS], distance_left[PACKET_RAYS];
    FOR_RAYS (k) {
        /* With & rather than &&, so that the loop has no branches. */
        const bool is_haze = !is_final & (solid_level[k] == 0) & (extinction[k] < HAZE_EXTINCTION) &
                             (kelvin[k] < HAZE_KELVIN);
        const float step = is_haze ? 2 * base : base;
        const float length = step * cell_length; /* in reference lengths */
        const float step_transmittance = 1 / (1 + extinction[k] * length);
        const float is_active = (float)(packet->active >> k & 1);
        weight[k] = length * step_transmittance * packet->transmittance[k];
        packet->transmittance[k] *= is_active > 0 ? step_transmittance : 1;
        /* A skip is a whole number of steps, so that the ray keeps its jitter. */
        const float skipped_steps = (float)(int)(packet->skip[k] * (1 / base));
        packet->t[k] += is_active * (step + base * skipped_steps);
        packet->last_step[k] = step;
        packet->skip[k] = 0;
        packet->last_solid_level[k] = solid_level[k];
        distance_left[k] = packet->t_exit[k] - packet->t[k];
    }
    /* The extinction is summed along with the colour, and that sum is the opacity. */
    FOR_BITS (k, packet->active) {
        const Voxel *sample = &packet->sample[k];
        packet->scattered[k] +=
            (rgba){(*sample)[0], (*sample)[1], (*sample)[2], (*sample)[VOXEL_EXTINCTION]} *
            weight[k];
    }
    FOR_BITS (k, emitting & packet->active) {
        packet->emitted[k] += emission(frame, packet->sample[k][VOXEL_TEMPERATURE],
                                       packet->sample[k][VOXEL_BURN_RATE]) *
                              weight[k];
    }
    packet->near_solid |= near_solid & packet->active;
    packet->active &=
        mask_above(distance_left, 0) & mask_above(packet->transmittance, MIN_TRANSMITTANCE);
}

INLINE void trace_packet(const Frame *frame, const Volume *volume, int x, int y,
                         const float subpixel[2], bool is_final, Packet *packet) {
    start_packet(frame, volume, x, y, subpixel, is_final, packet);
    while (packet->active) {
        sample_packet(volume, frame->info.cells, is_final, packet);
        advance_packet(frame, volume, is_final, packet);
    }
    if (frame->request.pass != PASS_ALL) {
        return;
    }
    for (unsigned k = 0; k < PACKET_RAYS; k++) {
        if (packet->transmittance[k] > MIN_TRANSMITTANCE) {
            const Ray ray = packet_ray(packet, k);
            packet->scattered[k] += shade_ground(frame, volume, &ray) * packet->transmittance[k];
        }
    }
}

/* Adds one of a tile's `passes` to the mean in the layers. The first replaces what was there. */
INLINE void accumulate_tile(const Frame *frame, int x, int y, const Packet *packet, int pass,
                            int passes) {
    const int rows = MIN(TILE_SIZE, frame->scattered.height - y);
    const int columns = MIN(TILE_SIZE, frame->scattered.width - x);
    for (int row = 0; row < rows; row++) {
        rgba *scattered = image_row(&frame->scattered, y + row) + x;
        rgba *emitted = image_row(&frame->emitted, y + row) + x;
        for (int column = 0; column < columns; column++) {
            const int k = row * TILE_SIZE + column;
            scattered[column] =
                (pass ? scattered[column] : (rgba){0}) + packet->scattered[k] / (float)passes;
            emitted[column] =
                (pass ? emitted[column] : (rgba){0}) + packet->emitted[k] / (float)passes;
        }
    }
}

/* Adaptive supersampling: if a ray passes near a solid and misses it, the tile is on the solid's
 * silhouette, and gets five rays per pixel to anti-alias it. */
INLINE void shade_tile(const Frame *frame, const Volume *volume, int x, int y, bool is_final) {
    /* The centre, then a rotated grid. No two share a row or a column. */
    static const float subpixels[][2] = {
        {0.5f, 0.5f}, {0.1f, 0.3f}, {0.7f, 0.1f}, {0.9f, 0.7f}, {0.3f, 0.9f}};
    Packet packet;
    int passes = 1;
    for (int pass = 0; pass < passes; pass++) {
        trace_packet(frame, volume, x, y, subpixels[pass], is_final, &packet);
        if (pass == 0 && (packet.near_solid & ~packet.hit_solid) != 0) {
            passes = COUNT_OF(subpixels);
        }
        accumulate_tile(frame, x, y, &packet, pass, passes);
    }
}

VECTORISED static void march_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Volume volume = *(const Volume *)context;
    for (int x = 0; x < frame->scattered.width; x += TILE_SIZE) {
        for (int y = first; y < end; y += TILE_SIZE) {
            /* Two calls, so that each is compiled for its own step and filter. */
            if (frame->request.quality == QUALITY_FINAL) {
                shade_tile(frame, &volume, x, y, true);
            } else {
                shade_tile(frame, &volume, x, y, false);
            }
        }
    }
}

bool shade_3d(Frame *frame) {
    Volume volume;
    CHECK(allocate_layers(frame, 0));
    CHECK(volume_prepare(frame, &volume));
    return parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH, 0, march_rows, &volume);
}

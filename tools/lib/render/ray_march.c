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
 * between the loads is vectorised.
 *
 * A packet marches only through the depths at which its tile has anything (depth_ranges.c), and
 * there each ray leaps over empty bricks (bricks.c). */
#include "tools/lib/render/depth_ranges.h"
#include "tools/lib/render/rays.h"

enum { ROWS_PER_BATCH = 2 * TILE_SIZE };

/* Each sample prefetches the voxels this many cells to its right, where the tiles go next. Fetching
 * ahead along the ray itself leaves too little time to hide a load from main memory. */
#define PREFETCH_CELLS 3.5f

/* The rays of one tile as they march. Distances are in cells. */
typedef struct Packet {
    _Alignas(sizeof(Voxel)) float sample[VOXEL_CHANNELS][PACKET_RAYS]; /* at t */
    TileRays rays;

    /* The light gathered so far. */
    float scattered[4][PACKET_RAYS]; /* by channel */
    rgba flame[PACKET_RAYS];
    float last_burn_rate[PACKET_RAYS];

    float t[PACKET_RAYS];      /* the present distance along the ray */
    float t_exit[PACKET_RAYS]; /* beyond which it can meet nothing */
    float last_step[PACKET_RAYS];
    float skip[PACKET_RAYS];          /* the empty space ahead of t */
    float transmittance[PACKET_RAYS]; /* from t to the eye */
    float last_solid_level[PACKET_RAYS];
    ptrdiff_t prefetch_offset; /* in voxels */

    /* Masks with a bit for each ray. */
    unsigned active;     /* is still marching */
    unsigned hit_solid;  /* has ended on a solid */
    unsigned near_solid; /* has come within half a cell of one */
} Packet;

INLINE float base_step(bool is_final) {
    return is_final ? FINAL_STEP : PREVIEW_STEP;
}

/* The step in empty space. Rays skip whole numbers of these, so they keep their jitter, and take
 * the same samples afterwards as if they had skipped nothing. */
INLINE float empty_step(bool is_final) {
    return is_final ? FINAL_STEP : 2 * PREVIEW_STEP;
}

INLINE float whole_empty_steps(float distance, bool is_final) {
    return empty_step(is_final) * (float)(int)(distance * (1 / empty_step(is_final)));
}

/* Finds the rays through the point `subpixel` of each pixel of a tile. Their origins are in the
 * plane of the camera's target, so they usually enter the volume at a negative t. Also finds how
 * far each goes per unit of depth. */
INLINE void camera_rays(const Frame *frame, const float column[PACKET_RAYS],
                        const float row[PACKET_RAYS], const float subpixel[2], TileRays *rays,
                        float t_per_depth[PACKET_RAYS]) {
    const Camera *camera = &frame->camera;
    const float width = (float)camera->width / camera->scale; /* m */
    const float height = (float)camera->height / camera->scale;
    const float cells_per_metre = 1 / frame->info.cell_size;
    FOR_RAYS (k) {
        t_per_depth[k] = 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        FOR_RAYS (k) {
            const float right =
                ((column[k] + subpixel[0]) / (float)frame->scattered.width - 0.5f) * width;
            const float up =
                (0.5f - (row[k] + subpixel[1]) / (float)frame->scattered.height) * height;
            const float offset = right * camera->right[axis] + up * camera->up[axis];
            const float direction = offset * camera->inverse_distance - camera->back[axis];
            rays->origin[axis][k] = (camera->target[axis] + offset) * cells_per_metre - 0.5f;
            rays->direction[axis][k] = direction;
            t_per_depth[k] += direction * direction;
        }
    }
    FOR_RAYS (k) {
        t_per_depth[k] = sqrtf(t_per_depth[k]);
        const float inverse_length = 1 / t_per_depth[k];
        rays->direction[0][k] *= inverse_length;
        rays->direction[1][k] *= inverse_length;
        rays->direction[2][k] *= inverse_length;
    }
}

/* Starts the rays of the tile whose top left pixel is (x, y), just before the range of depths. */
INLINE void start_packet(const Frame *frame, const Volume *volume, int x, int y, DepthRange depths,
                         const float subpixel[2], bool is_final, Packet *packet) {
    float column[PACKET_RAYS], row[PACKET_RAYS], t_per_depth[PACKET_RAYS];
    FOR_RAYS (k) {
        const int row_in_tile = k / TILE_SIZE;
        column[k] = (float)(x + k % TILE_SIZE);
        row[k] = (float)(y + row_in_tile);
        packet->scattered[CHANNEL_RED][k] = 0;
        packet->scattered[CHANNEL_GREEN][k] = 0;
        packet->scattered[CHANNEL_BLUE][k] = 0;
        packet->scattered[CHANNEL_ALPHA][k] = 0;
        packet->last_burn_rate[k] = 0;
        packet->last_step[k] = base_step(is_final);
        packet->transmittance[k] = 1;
        packet->last_solid_level[k] = 0;
    }
    for (int k = 0; k < PACKET_RAYS; k++) {
        packet->flame[k] = (rgba){0};
    }
    packet->active = 0;
    packet->hit_solid = 0;
    packet->near_solid = 0;
    camera_rays(frame, column, row, subpixel, &packet->rays, t_per_depth);
    if (depths.nearest > depths.farthest) {
        return;
    }

    float t_enter[PACKET_RAYS], distance_left[PACKET_RAYS];
    intersect_bounds(&packet->rays, frame->info.cells, t_enter, packet->t_exit);
    FOR_RAYS (k) {
        const bool enters = t_enter[k] < packet->t_exit[k];
        const float jitter = JITTER_PER_COLUMN * column[k] + JITTER_PER_ROW * row[k];
        const float t_first = t_enter[k] + (jitter - (float)(int)jitter) * base_step(is_final);
        const float gap = enters ? MAX(depths.nearest * t_per_depth[k] - t_first, 0.0f) : 0;
        const float t = t_first + whole_empty_steps(gap, is_final);
        packet->t_exit[k] = MIN(packet->t_exit[k], depths.farthest * t_per_depth[k]);
        packet->t[k] = enters ? t : 0;
        distance_left[k] = packet->t_exit[k] - t;
    }
    packet->active = mask_above(distance_left, 0);
    packet->prefetch_offset = 0;
    for (int axis = 0; axis < 3; axis++) {
        packet->prefetch_offset +=
            (int)(PREFETCH_CELLS * frame->camera.right[axis]) * volume->stride[axis];
    }
}

/* Samples the volume for each active ray, or finds how far the ray can skip through empty space. */
INLINE void sample_packet(const Volume *volume, const int cells[3], bool is_final, Packet *packet) {
    float weights[9][PACKET_RAYS]; /* three for each axis */
    int32_t first_voxel[3][PACKET_RAYS];
    int32_t brick[PACKET_RAYS] = {0};
#pragma GCC unroll 3
    for (int axis = 2; axis >= 0; axis--) {
        const int bricks = volume->bricks[axis];
        const float upper_bound = (float)cells[axis];
        const float *origin = packet->rays.origin[axis], *direction = packet->rays.direction[axis];
        float(*weight)[PACKET_RAYS] = weights + (ptrdiff_t)3 * axis;
        FOR_RAYS (k) {
            const float position =
                CLAMP(origin[k] + packet->t[k] * direction[k], -1.0f, upper_bound);
            first_voxel[axis][k] =
                filter_weights(position, is_final, &weight[0][k], &weight[1][k], &weight[2][k]);
            brick[k] = brick[k] * bricks + (int)(position * (1.0f / (float)BRICK_SIZE));
        }
    }
    const int32_t row_stride = (int32_t)volume->stride[1];
    int32_t in_plane[PACKET_RAYS];
    FOR_RAYS (k) {
        in_plane[k] = first_voxel[0][k] + first_voxel[1][k] * row_stride;
        packet->skip[k] = 0;
    }
    Voxel samples[PACKET_RAYS];
    for (int k = 0; k < PACKET_RAYS; k++) {
        const int distance = volume->brick_distance[brick[k]];
        if (distance > 0 || !(packet->active >> k & 1)) {
            if (distance > 1) {
                packet->skip[k] = (float)(BRICK_SIZE * (distance - 1));
            }
            samples[k] = (Voxel){0};
            continue;
        }
        const Voxel *first = volume->voxels + in_plane[k] + first_voxel[2][k] * volume->stride[2];
        __builtin_prefetch(first + packet->prefetch_offset);
        __builtin_prefetch(first + packet->prefetch_offset + volume->stride[2]);
        interpolate_voxels(volume, first, &weights[0][k], PACKET_RAYS, is_final, &samples[k]);
    }
    for (int k = 0; k < PACKET_RAYS; k += VOXEL_CHANNELS) {
        transpose_voxels(&samples[k], &packet->sample[0][k], PACKET_RAYS);
    }
}

INLINE bool is_in_empty_brick(const Volume *volume, const int cells[3], const float position[3]) {
    ptrdiff_t brick = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int cell = (int)CLAMP(position[axis], 0.0f, (float)cells[axis]);
        brick = brick * volume->bricks[axis] + cell / BRICK_SIZE;
    }
    return volume->brick_distance[brick] > 0;
}

/* Ends a ray that has entered a solid. The surface is interpolated between its last two samples. */
INLINE void end_on_solid(const Frame *frame, const Volume *volume, unsigned k, Packet *packet) {
    const float level = packet->sample[VOXEL_SOLID_LEVEL][k];
    const float overshoot = (level - SURFACE_LEVEL) / (level - packet->last_solid_level[k]);
    float position[3];
    point_on_ray(&packet->rays, (int)k, packet->t[k] - packet->last_step[k] * overshoot, position);
    /* If the level rises abruptly, that point can be so far out that it has no voxels. */
    if (is_in_empty_brick(volume, frame->info.cells, position)) {
        point_on_ray(&packet->rays, (int)k, packet->t[k], position);
    }
    const rgba color = shade_solid(frame, volume, position);
    for (int channel = 0; channel < 4; channel++) {
        packet->scattered[channel][k] += color[channel] * packet->transmittance[k];
    }
    packet->transmittance[k] = 0;
    packet->hit_solid |= 1u << k;
}

/* Adds the light that each ray's sample emits, times its weight. */
INLINE void gather_emission(const Frame *frame, const float kelvin[PACKET_RAYS],
                            const float weight[PACKET_RAYS], Packet *packet) {
    const float *burn_rate = packet->sample[VOXEL_BURN_RATE];
    const unsigned glowing = mask_above(kelvin, MIN_EMISSION_KELVIN);
    FOR_BITS (k, glowing | mask_above(burn_rate, 0)) {
        packet->flame[k] += flame_along(frame->material, packet->sample[VOXEL_TEMPERATURE][k],
                                        burn_rate[k], packet->last_burn_rate[k]) *
                            weight[k];
    }
    memcpy(packet->last_burn_rate, burn_rate, sizeof packet->last_burn_rate);
}

/* Composites each ray's sample, and moves the ray on by a step and any skip. A ray that has ended
 * has a sample of zeros, and so gathers nothing. */
INLINE void advance_packet(const Frame *frame, const Volume *volume, bool is_final,
                           Packet *packet) {
    const float cell_length = (float)REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->info.cells[1];
    const float temperature_scale = frame->look.temperature_scale;
    const float *extinction = packet->sample[VOXEL_EXTINCTION];
    const float *solid_level = packet->sample[VOXEL_SOLID_LEVEL];
    const unsigned near_solid = mask_above(solid_level, NEAR_SURFACE_LEVEL);
    if (near_solid) {
        packet->near_solid |= near_solid;
        FOR_BITS (k, mask_above(solid_level, SURFACE_LEVEL)) {
            end_on_solid(frame, volume, k, packet);
        }
    }

    float kelvin[PACKET_RAYS], weight[PACKET_RAYS], distance_left[PACKET_RAYS];
    FOR_RAYS (k) {
        kelvin[k] = packet->sample[VOXEL_TEMPERATURE][k] * temperature_scale;
        /* With & rather than &&, so that the loop has no branches. */
        const bool is_haze =
            (solid_level[k] == 0) & (extinction[k] < HAZE_EXTINCTION) & (kelvin[k] < HAZE_KELVIN);
        const float step = is_haze ? empty_step(is_final) : base_step(is_final);
        const float length = step * cell_length; /* in reference lengths */
        packet->transmittance[k] /= 1 + extinction[k] * length;
        weight[k] = length * packet->transmittance[k];
        packet->t[k] += step + whole_empty_steps(packet->skip[k], is_final);
        packet->last_step[k] = step;
        packet->last_solid_level[k] = solid_level[k];
        distance_left[k] = packet->t_exit[k] - packet->t[k];
    }
    /* The extinction is summed along with the colour, and that sum is the opacity. */
    for (int channel = 0; channel < 4; channel++) {
        FOR_RAYS (k) {
            packet->scattered[channel][k] += packet->sample[channel][k] * weight[k];
        }
    }
    gather_emission(frame, kelvin, weight, packet);
    packet->active &=
        mask_above(distance_left, 0) & mask_above(packet->transmittance, MIN_RAY_TRANSMITTANCE);
}

INLINE void trace_packet(const Frame *frame, const Volume *volume, int x, int y, DepthRange depths,
                         const float subpixel[2], bool is_final, Packet *packet) {
    start_packet(frame, volume, x, y, depths, subpixel, is_final, packet);
    while (packet->active) {
        sample_packet(volume, frame->info.cells, is_final, packet);
        advance_packet(frame, volume, is_final, packet);
    }
    if (frame->request.pass == PASS_ALL) {
        float visibility[PACKET_RAYS];
        FOR_RAYS (k) {
            visibility[k] =
                packet->transmittance[k] > MIN_RAY_TRANSMITTANCE ? packet->transmittance[k] : 0;
        }
        add_ground(frame, volume, &packet->rays, visibility, packet->scattered);
    }
}

/* Adds one of a tile's `passes` to the mean in the layers. The first replaces what was there. */
INLINE void accumulate_tile(const Frame *frame, int x, int y, const Packet *packet, int pass,
                            int passes) {
    const int rows = MIN(TILE_SIZE, frame->scattered.height - y);
    const int columns = MIN(TILE_SIZE, frame->scattered.width - x);
    const float share = 1 / (float)passes;
    for (int row = 0; row < rows; row++) {
        rgba *scattered = image_row(&frame->scattered, y + row) + x;
        rgba *emitted = image_row(&frame->emitted, y + row) + x;
        for (int column = 0; column < columns; column++) {
            const int k = row * TILE_SIZE + column;
            const rgba color = {packet->scattered[0][k], packet->scattered[1][k],
                                packet->scattered[2][k], packet->scattered[3][k]};
            const rgba flame = packet->flame[k];
            scattered[column] = (pass ? scattered[column] : (rgba){0}) + color * share;
            emitted[column] = (pass ? emitted[column] : (rgba){0}) + flame * share;
        }
    }
}

/* Adaptive supersampling: if a ray passes near a solid and misses it, the tile is on the solid's
 * silhouette, and gets five rays per pixel to anti-alias it. */
INLINE void shade_tile(const Frame *frame, const Volume *volume, int x, int y, DepthRange depths,
                       bool is_final) {
    Packet packet;
    int passes = 1;
    for (int pass = 0; pass < passes; pass++) {
        trace_packet(frame, volume, x, y, depths, subpixels[pass], is_final, &packet);
        if (pass == 0 && (packet.near_solid & ~packet.hit_solid) != 0) {
            passes = COUNT_OF(subpixels);
        }
        accumulate_tile(frame, x, y, &packet, pass, passes);
    }
}

typedef struct March {
    Volume volume;
    DepthRanges depths;
} March;

VECTORISED static void march_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const March *march = context;
    const Volume volume = march->volume;
    for (int x = 0; x < frame->scattered.width; x += TILE_SIZE) {
        for (int y = first; y < end; y += TILE_SIZE) {
            const DepthRange depths = depth_range_at(&march->depths, x, y);
            /* Two calls, so that each is compiled for its own step and filter. */
            if (frame->request.quality == QUALITY_FINAL) {
                shade_tile(frame, &volume, x, y, depths, true);
            } else {
                shade_tile(frame, &volume, x, y, depths, false);
            }
        }
    }
}

bool shade_3d(Frame *frame) {
    March march;
    CHECK(allocate_layers(frame, 0));
    CHECK(volume_prepare(frame, &march.volume));
    CHECK(find_depth_ranges(frame, &march.volume, TILE_SIZE, &march.depths));
    return parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH, 0, march_rows, &march);
}

/* The rays of one tile as they march through the gas, and the two halves of a step: see
 * ray_march.c. Distances are in fine cells. */
#ifndef TOOLS_LIB_RENDER_PACKET_H
#define TOOLS_LIB_RENDER_PACKET_H

#include "tools/lib/render/rays.h"

/* Thin, cool smoke has no detail to miss, so rays take double steps where their optical depth is
 * below this. */
#define HAZE_DEPTH 0.08f

/* In a final picture, the steps through thick smoke are shortened to this optical depth, but not
 * below MIN_STEP cells. A ray that has stepped twice as deep goes half the way back. Otherwise how
 * deep it happened to land in a billow's skin would show as grain. */
#define STEP_DEPTH 0.5f
#define MIN_STEP 0.2f

/* Soot's light changes severalfold within a cell, so a final picture also takes shorter steps
 * through the physical model's flames. */
#define FLAME_STEP_SHARE 0.4f

/* Gas behind less transmittance than this asks for no more rays, however fast it moves. */
#define MIN_BLURRED_TRANSMITTANCE 0.1f

/* Each sample prefetches the voxels this many cells to its right, where the tiles go next. Fetching
 * ahead along the ray itself leaves too little time to hide a load from main memory. */
#define PREFETCH_CELLS 3.5f

/* Below this share of the burn rate at a flame's sheet, the sheet has under 1e-5 of its light. */
#define MIN_SHEET_RATIO 0.15f

typedef struct Packet {
    _Alignas(sizeof(Voxel)) float sample[VOXEL_CHANNELS][PACKET_RAYS]; /* at t */
    TileRays rays;

    /* The light gathered so far. */
    float scattered[4][PACKET_RAYS]; /* by channel */
    rgba flame[PACKET_RAYS];

    float t[PACKET_RAYS];      /* the present distance along the ray */
    float t_exit[PACKET_RAYS]; /* beyond which it can meet nothing */
    float last_step[PACKET_RAYS];
    float last_burn_rate[PACKET_RAYS], last_temperature[PACKET_RAYS];
    float skip[PACKET_RAYS];          /* the empty space ahead of t */
    float transmittance[PACKET_RAYS]; /* from t to the eye */

    /* For motion blur. Speeds are in cells per second. */
    float time[PACKET_RAYS]; /* s after the picture's moment */
    float velocity[3][PACKET_RAYS];
    float t_stale[PACKET_RAYS]; /* from where the velocity must be sampled again */
    float fastest;              /* of the gas that may show at some time */

    /* The step through gas; in haze and empty space it is doubled. Rays skip whole double steps, so
     * they take the same samples afterwards as if they had skipped nothing. */
    float step;
    unsigned active; /* a bit for each ray that is still marching */
} Packet;

INLINE void clear_packet(float step, Packet *packet) {
    packet->step = step;
    packet->fastest = 0;
    packet->active = 0;
    FOR_RAYS (k) {
        packet->scattered[CHANNEL_RED][k] = 0;
        packet->scattered[CHANNEL_GREEN][k] = 0;
        packet->scattered[CHANNEL_BLUE][k] = 0;
        packet->last_step[k] = 2 * packet->step;
        packet->last_burn_rate[k] = 0;
        packet->last_temperature[k] = 0;
        packet->transmittance[k] = 1;
        packet->velocity[0][k] = 0;
        packet->velocity[1][k] = 0;
        packet->velocity[2][k] = 0;
        packet->t_stale[k] = -INFINITY;
    }
    for (int k = 0; k < PACKET_RAYS; k++) {
        packet->flame[k] = (rgba){0};
    }
}

/* Clamps positions to the bounds of the window, and finds their bricks. */
INLINE void find_bricks(const Frame *frame, const Volume *volume, float position[3][PACKET_RAYS],
                        int32_t brick[PACKET_RAYS]) {
#pragma GCC unroll 3
    for (int axis = 2; axis >= 0; axis--) {
        const int bricks = volume->bricks[axis];
        const float width = (float)frame->gas.cells[axis] + 1;
        FOR_RAYS (k) {
            position[axis][k] = clamp_from_zero(position[axis][k] + 1, width) - 1;
            brick[k] = (axis == 2 ? 0 : brick[k] * bricks) +
                       (int)(position[axis][k] * (1.0f / (float)BRICK_SIZE));
        }
    }
}

/* Moves the positions back to where their gas was at the picture's moment, and finds how far the
 * rays that have none within reach can skip. A ray samples the velocity once per coarse cell. */
INLINE void move_with_gas(const Frame *frame, const Volume *volume,
                          const int32_t brick[PACKET_RAYS], float position[3][PACKET_RAYS],
                          Packet *packet) {
    float overdue[PACKET_RAYS];
    FOR_RAYS (k) {
        overdue[k] = packet->t[k] - packet->t_stale[k];
    }
    FOR_BITS (k, packet->active & mask_above(overdue, 0)) {
        const float clear = (float)(BRICK_SIZE * (volume->brick_distance[brick[k]] - 1));
        packet->skip[k] = MAX(clear - volume->motion.reach, 0.0f);
        if (packet->skip[k] > 0) {
            continue;
        }
        const Vec3 point = {position[0][k], position[1][k], position[2][k], 0};
        const Vec3 velocity = gas_velocity_at(frame, &volume->motion, point);
        for (int axis = 0; axis < 3; axis++) {
            packet->velocity[axis][k] = velocity[axis];
        }
        packet->t_stale[k] = packet->t[k] + (float)frame->gas.factor;
        const float speed = sqrtf(dot(velocity, velocity));
        if (speed * volume->motion.shutter / 2 > clear &&
            packet->transmittance[k] > MIN_BLURRED_TRANSMITTANCE) {
            packet->fastest = MAX(packet->fastest, speed);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        FOR_RAYS (k) {
            position[axis][k] -= packet->velocity[axis][k] * packet->time[k];
        }
    }
}

/* Samples the volume for each active ray, or finds how far the ray can skip through empty space. */
INLINE void sample_packet(const Frame *frame, const Volume *volume, bool is_final, Packet *packet) {
    float position[3][PACKET_RAYS];
    int32_t brick[PACKET_RAYS];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        FOR_RAYS (k) {
            position[axis][k] =
                packet->rays.origin[axis][k] + packet->t[k] * packet->rays.direction[axis][k];
            packet->skip[k] = 0;
        }
    }
    find_bricks(frame, volume, position, brick);
    const bool is_blurred = volume->motion.shutter > 0;
    if (is_blurred) {
        move_with_gas(frame, volume, brick, position, packet);
        find_bricks(frame, volume, position, brick);
    }

    float weights[9][PACKET_RAYS]; /* three for each axis */
    int32_t first_voxel[3][PACKET_RAYS], first_row[PACKET_RAYS], row_ahead[PACKET_RAYS];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float(*weight)[PACKET_RAYS] = weights + (ptrdiff_t)3 * axis;
        FOR_RAYS (k) {
            first_voxel[axis][k] = filter_weights(position[axis][k], is_final, &weight[0][k],
                                                  &weight[1][k], &weight[2][k]);
        }
    }
    const int ahead_x = (int)(PREFETCH_CELLS * frame->camera.right[0]);
    const int ahead_rows = (int)(PREFETCH_CELLS * frame->camera.right[2]) * volume->rows_per_plane;
    const int last_row = row_index(volume, 0, frame->gas.cells[2] - 1);
    FOR_RAYS (k) {
        first_row[k] = row_index(volume, first_voxel[1][k], first_voxel[2][k]);
        row_ahead[k] = CLAMP(first_row[k] + ahead_rows, 0, last_row);
    }
    Voxel samples[PACKET_RAYS];
    for (int k = 0; k < PACKET_RAYS; k++) {
        const int distance = volume->brick_distance[brick[k]];
        if (distance > 0 || !(packet->active >> k & 1)) {
            if (distance > 1 && !is_blurred) {
                packet->skip[k] = (float)(BRICK_SIZE * (distance - 1));
            }
            samples[k] = (Voxel){0};
            continue;
        }
        const ptrdiff_t *offsets = volume->row_offsets + row_ahead[k];
        const int x_ahead = first_voxel[0][k] + ahead_x;
        __builtin_prefetch(volume->voxels + (offsets[0] + x_ahead));
        __builtin_prefetch(volume->voxels + (offsets[volume->rows_per_plane] + x_ahead));
        interpolate_voxels(volume, first_voxel[0][k], first_row[k], &weights[0][k], PACKET_RAYS,
                           is_final, &samples[k]);
    }
    for (int k = 0; k < PACKET_RAYS; k += VOXEL_CHANNELS) {
        transpose_voxels(&samples[k], &packet->sample[0][k], PACKET_RAYS);
    }
}

/* Adds the light of any flame's sheet between each ray's last sample and this one. It has the
 * temperature of the place where the burn rate is nearest to the sheet's: that of the sample would
 * depend on how far the ray happened to step beyond it. `weight` is that of the way between them.
 */
INLINE void gather_sheets(const Frame *frame, const Volume *volume, const float weight[PACKET_RAYS],
                          Packet *packet) {
    const Material *material = frame->material;
    const float per_sheet_rate = material->per_sheet_rate, sheets = frame->look.sheets;
    const float *burn_rate = packet->sample[VOXEL_BURN_RATE];
    const float min_rate = MIN_SHEET_RATIO / per_sheet_rate;
    if (!mask_above(burn_rate, min_rate) && !mask_above(packet->last_burn_rate, min_rate)) {
        return;
    }
    float temperature[PACKET_RAYS], gain[PACKET_RAYS];
    FOR_RAYS (k) {
        const float last_rate = packet->last_burn_rate[k];
        const float from = last_rate * per_sheet_rate, to = burn_rate[k] * per_sheet_rate;
        const float share =
            clamp_from_zero((1 - from) * (to - from) / ((to - from) * (to - from) + 1e-12f), 1);
        temperature[k] =
            mix(packet->last_temperature[k], packet->sample[VOXEL_TEMPERATURE][k], share);
        gain[k] = flame_strength(&frame->look, mix(last_rate, burn_rate[k], share)) * sheets *
                  sheet_between(from, to) * weight[k];
    }
    FOR_BITS (k, mask_above(temperature, volume->glow_temperature) & mask_above(gain, 0)) {
        packet->flame[k] +=
            flame_light(&material->flame, temperature[k] * frame->look.temperature_scale) * gain[k];
    }
}

/* Adds the rest of the light that each ray's sample emits, times its weight, as flame_of and
 * smoke_glow have it. */
INLINE void gather_emission(const Frame *frame, const Volume *volume,
                            const float weight[PACKET_RAYS], Packet *packet) {
    const Look *look = &frame->look;
    const float *temperature = packet->sample[VOXEL_TEMPERATURE];
    const float *burn_rate = packet->sample[VOXEL_BURN_RATE];
    const unsigned glowing = mask_above(temperature, volume->glow_temperature);
    float gain[PACKET_RAYS];
    if (glowing) {
        FOR_RAYS (k) {
            gain[k] = flame_strength(look, burn_rate[k]) * weight[k];
        }
        if (glows_by_soot(look)) {
            FOR_RAYS (k) {
                gain[k] += look->soot.exposure * packet->sample[VOXEL_EXTINCTION][k] * weight[k];
            }
        }
        FOR_BITS (k, glowing) {
            packet->flame[k] +=
                flame_light(&frame->material->flame, temperature[k] * look->temperature_scale) *
                gain[k];
        }
    }
    FOR_BITS (k, look->blue > 0 ? mask_above(burn_rate, 0) : 0) {
        const float kelvin = temperature[k] * look->temperature_scale;
        packet->flame[k] +=
            BLUE_FLAME_COLOR * (blue_strength(look, kelvin, burn_rate[k]) * weight[k]);
    }
}

/* A sample that the ray went back from has no weight, and is forgotten. */
INLINE void remember_samples(const float weight[PACKET_RAYS], Packet *packet) {
    FOR_RAYS (k) {
        const float kept = weight[k] > 0 ? 1.0f : 0.0f;
        packet->last_burn_rate[k] =
            packet->last_burn_rate[k] * (1 - kept) + packet->sample[VOXEL_BURN_RATE][k] * kept;
        packet->last_temperature[k] =
            packet->last_temperature[k] * (1 - kept) + packet->sample[VOXEL_TEMPERATURE][k] * kept;
    }
}

/* Chooses each ray's next step, and moves it on by that and any skip. Finds the length in cells
 * that its sample stands for, which is 0 if the ray goes back. */
INLINE void take_steps(const Volume *volume, bool is_final, Packet *packet,
                       float length[PACKET_RAYS]) {
    const float short_step = packet->step, long_step = 2 * short_step,
                per_long_step = 1 / long_step;
    FOR_RAYS (k) {
        const float depth = packet->sample[VOXEL_EXTINCTION][k] * volume->cell_length;
        const float last_step = packet->last_step[k];
        /* With & rather than &&, so that the loop has no branches. */
        const bool is_haze = (depth * long_step < HAZE_DEPTH) &
                             (packet->sample[VOXEL_TEMPERATURE][k] <= volume->warm_temperature);
        const bool goes_back =
            is_final & (depth * last_step > 2 * STEP_DEPTH) & (last_step > 2 * MIN_STEP);
        const float fitted = MIN_STEP + clamp_from_zero(STEP_DEPTH / (depth + 1e-6f) - MIN_STEP,
                                                        short_step - MIN_STEP);
        const bool is_flame = packet->sample[VOXEL_BURN_RATE][k] > volume->fine_burn_rate;
        const float fine = is_flame ? MIN(fitted, FLAME_STEP_SHARE * short_step) : fitted;
        const float step = is_haze ? long_step : is_final ? fine : short_step;
        const float onwards = step + long_step * (float)(int)(packet->skip[k] * per_long_step);
        const float half = last_step / 2, mean = half + step / 2;
        packet->t[k] += goes_back ? -half : onwards;
        packet->last_step[k] = goes_back ? half : step;
        length[k] = goes_back ? 0 : mean;
    }
}

/* Composites each ray's sample, and moves the ray on. A ray that has ended has a sample of zeros,
 * and so gathers nothing. */
INLINE void advance_packet(const Frame *frame, const Volume *volume, bool is_final,
                           Packet *packet) {
    const float *extinction = packet->sample[VOXEL_EXTINCTION];
    float length[PACKET_RAYS], weight[PACKET_RAYS], distance_left[PACKET_RAYS];
    float way_here[PACKET_RAYS]; /* the last step's weight; 0 once the ray has ended */
    FOR_RAYS (k) {
        way_here[k] = packet->last_step[k] * volume->cell_length * packet->transmittance[k] *
                      (float)(packet->active >> k & 1);
    }
    take_steps(volume, is_final, packet, length);
    FOR_RAYS (k) {
        weight[k] =
            pass_through(extinction[k], length[k] * volume->cell_length, &packet->transmittance[k]);
        way_here[k] *= length[k] > 0 ? 1.0f : 0.0f;
        const float share =
            weight[k] * extinction[k] / (packet->sample[VOXEL_WEIGHT][k] + MIN_VOXEL_WEIGHT);
        packet->scattered[CHANNEL_RED][k] += packet->sample[CHANNEL_RED][k] * share;
        packet->scattered[CHANNEL_GREEN][k] += packet->sample[CHANNEL_GREEN][k] * share;
        packet->scattered[CHANNEL_BLUE][k] += packet->sample[CHANNEL_BLUE][k] * share;
        distance_left[k] = packet->t_exit[k] - packet->t[k];
    }
    gather_emission(frame, volume, weight, packet);
    if (frame->look.sheets > 0 && frame->material->per_sheet_rate > 0) {
        gather_sheets(frame, volume, way_here, packet);
        remember_samples(weight, packet);
    }
    packet->active &=
        mask_above(distance_left, 0) & mask_above(packet->transmittance, MIN_RAY_TRANSMITTANCE);
}

#endif

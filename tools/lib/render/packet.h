/* The rays of one tile as they march through the gas, and the two halves of a step: see
 * ray_march.c. Distances are in fine cells. */
#ifndef TOOLS_LIB_RENDER_PACKET_H
#define TOOLS_LIB_RENDER_PACKET_H

#include "tools/lib/render/rays.h"

/* Thin, cool smoke has no detail to miss, so rays take double steps where a cell's optical depth is
 * below this. */
#define HAZE_DEPTH 0.02f

/* Fainter smoke than this, as the share of a pixel that one sample covers, asks for no more rays
 * however fast it moves. */
#define MIN_BLURRED_COVER 0.002f

typedef struct Packet {
    _Alignas(sizeof(Voxel)) float sample[VOXEL_CHANNELS][PACKET_RAYS]; /* at t */
    TileRays rays;

    /* The light gathered so far. */
    float scattered[4][PACKET_RAYS]; /* by channel */
    rgba flame[PACKET_RAYS];

    float t[PACKET_RAYS];      /* the present distance along the ray */
    float t_exit[PACKET_RAYS]; /* beyond which it can meet nothing */
    float last_step[PACKET_RAYS];
    float last_burn_rate[PACKET_RAYS];
    float skip[PACKET_RAYS];          /* the empty space ahead of t */
    float transmittance[PACKET_RAYS]; /* from t to the eye */

    /* For motion blur. Speeds are in cells per second. */
    float time[PACKET_RAYS];            /* s after the picture's moment */
    float speed_squared[PACKET_RAYS];   /* at t */
    float fastest_squared[PACKET_RAYS]; /* of the gas that has shown */

    /* The step through gas; in haze and empty space it is doubled. Rays skip whole double steps, so
     * they take the same samples afterwards as if they had skipped nothing. */
    float step;
    unsigned active; /* a bit for each ray that is still marching */
} Packet;

INLINE void clear_packet(const Frame *frame, Packet *packet) {
    packet->step = step_through_gas(frame);
    packet->active = 0;
    FOR_RAYS (k) {
        packet->scattered[CHANNEL_RED][k] = 0;
        packet->scattered[CHANNEL_GREEN][k] = 0;
        packet->scattered[CHANNEL_BLUE][k] = 0;
        packet->last_step[k] = 2 * packet->step;
        packet->last_burn_rate[k] = 0;
        packet->transmittance[k] = 1;
        packet->speed_squared[k] = 0;
        packet->fastest_squared[k] = 0;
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

/* Moves the positions that have gas within reach back to where their gas was at the picture's
 * moment. Finds how far the other rays can skip. */
INLINE void move_with_gas(const Frame *frame, const Volume *volume,
                          const int32_t brick[PACKET_RAYS], float position[3][PACKET_RAYS],
                          Packet *packet) {
    FOR_BITS (k, packet->active) {
        const int clear = BRICK_SIZE * (volume->brick_distance[brick[k]] - 1);
        packet->skip[k] = MAX((float)clear - volume->motion.reach, 0.0f);
        if (packet->skip[k] == 0) {
            const Vec3 point = {position[0][k], position[1][k], position[2][k], 0};
            const Vec3 velocity = gas_velocity_at(frame, &volume->motion, point);
            const Vec3 moved = point - velocity * packet->time[k];
            position[0][k] = moved[0];
            position[1][k] = moved[1];
            position[2][k] = moved[2];
            packet->speed_squared[k] = dot(velocity, velocity);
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
    int32_t first_voxel[3][PACKET_RAYS], first_row[PACKET_RAYS];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float(*weight)[PACKET_RAYS] = weights + (ptrdiff_t)3 * axis;
        FOR_RAYS (k) {
            first_voxel[axis][k] = filter_weights(position[axis][k], is_final, &weight[0][k],
                                                  &weight[1][k], &weight[2][k]);
        }
    }
    FOR_RAYS (k) {
        first_row[k] = row_index(volume, first_voxel[1][k], first_voxel[2][k]);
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
        interpolate_voxels(volume, first_voxel[0][k], first_row[k], &weights[0][k], PACKET_RAYS,
                           is_final, &samples[k]);
    }
    for (int k = 0; k < PACKET_RAYS; k += VOXEL_CHANNELS) {
        transpose_voxels(&samples[k], &packet->sample[0][k], PACKET_RAYS);
    }
}

/* Adds the light that each ray's sample emits, times its weight. Returns the rays that got any. */
INLINE unsigned gather_emission(const Frame *frame, const float weight[PACKET_RAYS],
                                Packet *packet) {
    const Material *material = frame->material;
    const float *temperature = packet->sample[VOXEL_TEMPERATURE];
    const float *burn_rate = packet->sample[VOXEL_BURN_RATE];
    unsigned glowing = mask_above(temperature, material->min_glow_temperature);
    if (frame->look.blue > 0) {
        glowing |= mask_above(burn_rate, 0);
    }
    FOR_BITS (k, glowing) {
        packet->flame[k] +=
            flame_along(material, temperature[k], burn_rate[k], packet->last_burn_rate[k]) *
            weight[k];
    }
    FOR_RAYS (k) {
        packet->last_burn_rate[k] = burn_rate[k];
    }
    return glowing;
}

/* Composites each ray's sample, and moves the ray on by a step and any skip. A ray that has ended
 * has a sample of zeros, and so gathers nothing. */
INLINE void advance_packet(const Frame *frame, const Volume *volume, Packet *packet) {
    const float *extinction = packet->sample[VOXEL_EXTINCTION];
    const float short_step = packet->step, long_step = 2 * short_step,
                per_long_step = 1 / long_step;
    const float haze_extinction = HAZE_DEPTH / volume->cell_length;
    float weight[PACKET_RAYS], cover[PACKET_RAYS], distance_left[PACKET_RAYS];
    FOR_RAYS (k) {
        /* With & rather than &&, so that the loop has no branches. */
        const bool is_haze = (extinction[k] < haze_extinction) &
                             (packet->sample[VOXEL_TEMPERATURE][k] <= volume->warm_temperature);
        const float step = is_haze ? long_step : short_step;
        const float length = (step + packet->last_step[k]) * (volume->cell_length / 2);
        weight[k] = pass_through(extinction[k], length, &packet->transmittance[k]);
        cover[k] = weight[k] * extinction[k];
        const float share = cover[k] / (packet->sample[VOXEL_WEIGHT][k] + MIN_VOXEL_WEIGHT);
        packet->scattered[CHANNEL_RED][k] += packet->sample[CHANNEL_RED][k] * share;
        packet->scattered[CHANNEL_GREEN][k] += packet->sample[CHANNEL_GREEN][k] * share;
        packet->scattered[CHANNEL_BLUE][k] += packet->sample[CHANNEL_BLUE][k] * share;
        packet->t[k] += step + long_step * (float)(int)(packet->skip[k] * per_long_step);
        packet->last_step[k] = step;
        distance_left[k] = packet->t_exit[k] - packet->t[k];
    }
    const unsigned glowing = gather_emission(frame, weight, packet);
    if (volume->motion.shutter > 0) {
        FOR_BITS (k, glowing | mask_above(cover, MIN_BLURRED_COVER)) {
            packet->fastest_squared[k] = MAX(packet->fastest_squared[k], packet->speed_squared[k]);
        }
    }
    packet->active &=
        mask_above(distance_left, 0) & mask_above(packet->transmittance, MIN_RAY_TRANSMITTANCE);
}

#endif

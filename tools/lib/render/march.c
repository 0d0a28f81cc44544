/* Shading in 3D: each ray gathers light from front to back, and leaps over clear bricks.
 *
 * A ray alone spends most of its time waiting for voxels. So a tile of rays advances together:
 * their loads overlap and share cache lines, and the arithmetic between runs in vectors. */
#include "tools/lib/render/rays.h"

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

enum { TILE = 4, RAYS = TILE * TILE };
#define OPAQUE 0.004f /* the part of the light behind that no longer shows */

#define FOR_RAYS(k) _Pragma("omp simd") for (int k = 0; k < RAYS; k++)
#define FOR_BITS(k, bits) \
    for (unsigned left = (bits), k; left && (k = (unsigned)__builtin_ctz(left), 1); \
         left &= left - 1)

typedef struct Packet {
    Voxel voxel[RAYS]; /* at t */
    rgba scattered[RAYS], given[RAYS];
    float start[3][RAYS], along[3][RAYS];
    float t[RAYS], leave[RAYS], step[RAYS], leap[RAYS];
    float clear[RAYS];          /* the part of the light from t that reaches the eye */
    float solidity[RAYS];       /* a step ago */
    ptrdiff_t ahead[RAYS];      /* from a voxel to one that the ray will soon need */
    unsigned live, hit, grazed; /* a bit for each ray */
} Packet;

INLINE Ray ray_of(const Packet *p, unsigned k) {
    return (Ray){{p->start[0][k], p->start[1][k], p->start[2][k]},
                 {p->along[0][k], p->along[1][k], p->along[2][k]}};
}

/* A bit for each ray whose value is above the limit. */
INLINE unsigned above(const float values[RAYS], float limit) {
    unsigned bits = 0;
#if defined(__SSE__)
    for (int k = 0; k < RAYS; k += 4) {
        bits |=
            (unsigned)_mm_movemask_ps(_mm_cmpgt_ps(_mm_loadu_ps(values + k), _mm_set1_ps(limit)))
            << k;
    }
#else
    for (int k = 0; k < RAYS; k++) {
        bits |= (unsigned)(values[k] > limit) << k;
    }
#endif
    return bits;
}

INLINE float usual_step(bool fine) {
    return fine ? 0.6f : 1.25f;
}

INLINE Ray ray_through(const Frame *frame, float x, float y) {
    const Camera *camera = &frame->camera;
    const float right = (x / (float)frame->lit.width - 0.5f) * (float)camera->width / camera->scale;
    const float up = (0.5f - y / (float)frame->lit.height) * (float)camera->height / camera->scale;
    Ray ray;
    for (int axis = 0; axis < 3; axis++) {
        const float offset = right * camera->right[axis] + up * camera->up[axis];
        ray.start[axis] = (camera->target[axis] + offset) / frame->info.cell_size - 0.5f;
        ray.along[axis] = offset * camera->nearness - camera->back[axis];
    }
    const float scale = 1 / sqrtf(dot3(ray.along, ray.along));
    for (int axis = 0; axis < 3; axis++) {
        ray.along[axis] *= scale;
    }
    return ray;
}

INLINE void launch(const Frame *frame, const Volume *volume, int x, int y, const float within[2],
                   bool fine, Packet *p) {
    p->live = p->hit = p->grazed = 0;
    for (int k = 0; k < RAYS; k++) {
        const float column = (float)(x + k % TILE), row = (float)(y + (int)(k / TILE));
        const float jitter = 0.7548777f * column + 0.5698403f * row; /* breaks up banding */
        const Ray ray = ray_through(frame, column + within[0], row + within[1]);
        p->ahead[k] = 0;
        for (int axis = 0; axis < 3; axis++) {
            p->ahead[k] += (int)(5 * ray.along[axis]) * volume->stride[axis];
            p->start[axis][k] = ray.start[axis], p->along[axis][k] = ray.along[axis];
        }
        const bool crosses = cross_grid(&ray, frame->info.cells, &p->t[k], &p->leave[k]);
        p->t[k] = crosses ? p->t[k] + (jitter - floorf(jitter)) * usual_step(fine) : 0;
        p->live |= (unsigned)(crosses && p->t[k] < p->leave[k]) << k;
        p->voxel[k] = (Voxel){0};
        p->scattered[k] = p->given[k] = (rgba){0};
        p->step[k] = usual_step(fine), p->clear[k] = 1, p->solidity[k] = p->leap[k] = 0;
    }
}

/* Samples each live ray, or finds how far it can leap and meet nothing. */
INLINE void fetch(const Volume *volume, const int cells[3], bool fine, Packet *p) {
    float weights[9][RAYS];
    int32_t first[3][RAYS], brick[RAYS] = {0};
    for (int axis = 2; axis >= 0; axis--) {
        const int bricks = volume->bricks[axis];
        const float last = (float)cells[axis];
        float(*w)[RAYS] = weights + (ptrdiff_t)3 * axis;
        FOR_RAYS (k) {
            const float place = CLAMP(p->start[axis][k] + p->t[k] * p->along[axis][k], -1.0f, last);
            first[axis][k] = weigh(place, fine, &w[0][k], &w[1][k], &w[2][k]);
            brick[k] = brick[k] * bricks + (int)(place * (1.0f / BRICK));
        }
    }
    FOR_BITS (k, p->live) {
        const int clearance = BRICK * volume->clear[brick[k]] - BRICK - 2;
        if (clearance > 0) {
            p->leap[k] = (float)clearance;
            p->voxel[k] = (Voxel){0};
            continue;
        }
        const Voxel *corner = volume->voxels + first[0][k] + first[1][k] * volume->stride[1] +
                              first[2][k] * volume->stride[2];
        __builtin_prefetch(corner + p->ahead[k]);
        __builtin_prefetch(corner + p->ahead[k] + volume->stride[2]);
        blend(volume, corner, &weights[0][k], RAYS, fine, &p->voxel[k]);
    }
}

INLINE void hit_solid(const Frame *frame, const Volume *volume, unsigned k, Packet *p) {
    const float solidity = p->voxel[k][VOXEL_SOLIDITY];
    const float past = (solidity - SOLID_SURFACE) / (solidity - p->solidity[k]);
    const Ray ray = ray_of(p, k);
    float place[3];
    point_on(&ray, p->t[k] - p->step[k] * past, place);
    p->scattered[k] += shade_solid(frame, volume, place) * p->clear[k];
    p->clear[k] = 0;
    p->hit |= 1u << k;
}

/* Takes in the light of one step, and moves on. */
INLINE void advance(const Frame *frame, const Volume *volume, bool fine, Packet *p) {
    const float usual = usual_step(fine), per_cell = 4 / (float)frame->info.cells[1];
    const float scale = frame->look.temperature_scale;
    float depth[RAYS], kelvin[RAYS], burning[RAYS], solidity[RAYS], share[RAYS];
    FOR_RAYS (k) {
        const float *voxel = (const float *)p->voxel + (ptrdiff_t)8 * k;
        depth[k] = voxel[VOXEL_DEPTH], kelvin[k] = voxel[VOXEL_TEMPERATURE] * scale;
        burning[k] = voxel[VOXEL_BURNING], solidity[k] = voxel[VOXEL_SOLIDITY];
    }
    const unsigned solid = above(solidity, SOLID_SURFACE),
                   near = above(solidity, SOLID_SURFACE - 0.5f);
    const unsigned glowing = above(kelvin, GLOWS) | above(burning, 0);
    FOR_BITS (k, solid & p->live) {
        hit_solid(frame, volume, k, p);
    }
    float way_left[RAYS];
    FOR_RAYS (k) {
        /* Thin, cool smoke has no detail to miss. */
        const bool is_haze = !fine & (solidity[k] == 0) & (depth[k] < 0.5f) & (kelvin[k] < 200);
        const float step = is_haze ? 2 * usual : usual, length = step * per_cell;
        const float kept = 1 / (1 + depth[k] * length), is_live = (float)(p->live >> k & 1);
        share[k] = length * kept * p->clear[k];
        p->clear[k] *= is_live > 0 ? kept : 1;
        p->t[k] += is_live * (step + usual * (float)(int)(p->leap[k] * (1 / usual)));
        p->step[k] = step, p->leap[k] = 0, p->solidity[k] = solidity[k];
        way_left[k] = p->leave[k] - p->t[k];
    }
    FOR_BITS (k, p->live) {
        const Voxel *voxel = &p->voxel[k];
        p->scattered[k] += (rgba){(*voxel)[0], (*voxel)[1], (*voxel)[2], (*voxel)[3]} * share[k];
    }
    FOR_BITS (k, glowing & p->live) {
        p->given[k] +=
            emission(frame, p->voxel[k][VOXEL_TEMPERATURE], p->voxel[k][VOXEL_BURNING]) * share[k];
    }
    p->grazed |= near & p->live;
    p->live &= above(way_left, 0) & above(p->clear, OPAQUE);
}

INLINE void trace(const Frame *frame, const Volume *volume, int x, int y, const float within[2],
                  bool fine, Packet *p) {
    for (launch(frame, volume, x, y, within, fine, p); p->live;) {
        fetch(volume, frame->info.cells, fine, p);
        advance(frame, volume, fine, p);
    }
    for (unsigned k = 0; k < RAYS && frame->shot.content == CONTENT_ALL; k++) {
        if (p->clear[k] > OPAQUE) {
            const Ray ray = ray_of(p, k);
            p->scattered[k] += shade_ground(frame, volume, &ray) * p->clear[k];
        }
    }
}

/* A tile on the outline of a solid gets more rays, which smooth it. */
INLINE void shade_tile(const Frame *frame, const Volume *volume, int x, int y, bool fine) {
    static const float within[][2] = {
        {0.5f, 0.5f}, {0.1f, 0.3f}, {0.7f, 0.1f}, {0.9f, 0.7f}, {0.3f, 0.9f}};
    Packet p;
    for (int pass = 0, passes = 1; pass < passes; pass++) {
        trace(frame, volume, x, y, within[pass], fine, &p);
        passes = pass == 0 && p.grazed & ~p.hit ? COUNT_OF(within) : passes;
        for (int k = 0; k < RAYS; k++) {
            const int column = x + k % TILE, row = y + k / TILE;
            if (column < frame->lit.width && row < frame->lit.height) {
                rgba *lit = image_row(&frame->lit, row) + column;
                rgba *flame = image_row(&frame->flame, row) + column;
                *lit = (pass ? *lit : (rgba){0}) + p.scattered[k] / (float)passes;
                *flame = (pass ? *flame : (rgba){0}) + p.given[k] / (float)passes;
            }
        }
    }
}

VECTORISED static void march_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *space) {
    (void)space;
    const Frame copy = *shared, *frame = &copy; /* so that stores cannot alias it */
    const Volume volume = *(const Volume *)context;
    for (int x = 0; x < frame->lit.width; x += TILE) {
        for (int y = first; y < end; y += TILE) {
            if (frame->shot.quality == QUALITY_FINAL) {
                shade_tile(frame, &volume, x, y, true);
            } else {
                shade_tile(frame, &volume, x, y, false);
            }
        }
    }
}

bool shade_volume(Frame *frame) {
    Volume volume;
    return fit_layers(frame, 0) && volume_prepare(frame, &volume) &&
           run_rows(frame, frame->lit.height, 3 * TILE, 0, march_rows, &volume);
}

/* A coarse level's weights (see weighted.h). A face's coefficient is the mean, by area, of those of
 * the fine faces that lie on it. So its weight is the sum of theirs, in the coarse level's units of
 * area, and over its own distance in place of theirs. */
#include "kernels/fire/family.h"

/* The fine rows that the faces of a coarse row lie on. */
typedef struct FineFaces {
    int count;
    const float *row[CORNERS / 2];
} FineFaces;

INLINE int fine_face(const Laplacian *fine, int axis, int at) {
    return 2 * at < fine->cells[axis] ? 2 * at : fine->cells[axis];
}

INLINE FineFaces fine_faces(const CoarsenWeightsArgs *a, int y, int z) {
    const int first_y = fine_face(a->fine, 1, y);
    const int first_z = fine_face(a->fine, 2, z);
    const int rows = a->axis != 1 && first_y + 1 < a->fine->cells[1] ? 2 : 1;
    const int planes = DIM == 3 && a->axis != 2 && first_z + 1 < a->fine->cells[2] ? 2 : 1;
    FineFaces faces = {0};
    for (int child_z = first_z; child_z < first_z + planes; child_z++) {
        for (int child_y = first_y; child_y < first_y + rows; child_y++) {
            faces.row[faces.count++] =
                a->fine_weights + child_y * a->fine_stride[1] + child_z * a->fine_stride[2];
        }
    }
    return faces;
}

/* A coarse weight over the sum of its fine ones. It is 0 at a wall. */
INLINE float weight_scale(const CoarsenWeightsArgs *a, int at) {
    const float fine = a->fine->inverse_spacing[a->axis][fine_face(a->fine, a->axis, at)];
    return fine > 0 ? a->coarse->inverse_spacing[a->axis][at] / fine * (2.0f / CORNERS) : 0;
}

/* For coarse cells x and up. Across x, only the even children's low faces lie on the parent's. */
INLINE vfloat sum_fine_weights(const CoarsenWeightsArgs *a, const FineFaces *faces, int x) {
    const int n = a->coarse->cells[0] - x;
    vfloat sum = splat(0);
    for (int k = 0; k < faces->count && n > 0; k++) {
        /* The rows are too short and too far apart for the processor's own prefetcher. */
        const float *ahead = faces->row[k] + x + 2 * ROWS_AHEAD * a->fine_stride[1];
        __builtin_prefetch(ahead + a->fine->half);
        __builtin_prefetch(ahead + (a->axis == 0 ? a->fine->half : 0));
        const vfloat even = load(faces->row[k] + a->fine->half + x);
        sum += a->axis == 0 ? even : even + load(faces->row[k] + x);
    }
    return keep_first(sum, n);
}

INLINE void coarsen_x_face(const CoarsenWeightsArgs *a, const FineFaces *faces, float *out, int x,
                           float scale) {
    const ptrdiff_t place = split_place(a->fine->half, fine_face(a->fine, 0, x));
    float sum = 0;
    for (int k = 0; k < faces->count; k++) {
        sum += faces->row[k][place];
    }
    out[split_place(a->coarse->half, x)] = sum * scale;
}

KERNEL(coarsen_weights, CoarsenWeightsArgs) {
    const int half = a->coarse->half;
    /* Only these faces across x can have an irregular spacing. */
    enum { END_FACES = 3 };
    const int ends[END_FACES] = {0, a->coarse->cells[0] - 1, a->coarse->cells[0]};
    float end_scales[END_FACES] = {0};
    for (int end = 0; end < END_FACES && a->axis == 0; end++) {
        end_scales[end] = weight_scale(a, ends[end]);
    }
    FOR_ROWS (row) {
        const int y = s->y + row;
        const FineFaces faces = fine_faces(a, y, s->z);
        const float scale =
            a->axis == 0 ? 2.0f / CORNERS : weight_scale(a, a->axis == 1 ? y : s->z);
        float *out = a->coarse_weights + row_start(s, row);
        for (int k = 0; k < half; k += LANES) {
            store_split(out, half, k, sum_fine_weights(a, &faces, 2 * k) * scale,
                        sum_fine_weights(a, &faces, 2 * k + LANES) * scale);
        }
        for (int end = 0; end < END_FACES && a->axis == 0; end++) {
            coarsen_x_face(a, &faces, out, ends[end], end_scales[end]);
        }
    }
}

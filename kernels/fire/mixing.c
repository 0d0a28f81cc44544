/* Mixing by the eddies that are smaller than a cell.
 *
 *   find_eddy_speed  |u - the mean of u over the cells round it|, as in Deardorff's model (1980),
 *                    plus the speed of eddies that would mix as fast as the molecules do
 *   mix_gas          dq/dt = div (D grad q), explicitly, where D follows that speed
 *
 * All but the velocity lie at centres, and ghosts are read. Nothing passes a closed face. */
#include "kernels/fire/family.h"

/* The most that crosses one face in a step. With all faces at this, a cell keeps a tenth of its
 * own gas, so nothing turns negative. */
#define MOST_EXCHANGE (0.45f / DIM)

/* Twice a velocity component at the centres. */
INLINE vfloat sum_of_faces(const float *faces, ptrdiff_t i, ptrdiff_t stride) {
    return load(faces + i) + load(faces + i + stride);
}

/* A 1 2 1 blur takes a quarter of the second differences off a value. Only those across a
 * component's own axis count, since they are its shear. */
INLINE vfloat eddy_speed_at(const EddySpeedArgs *a, const Span *s, ptrdiff_t i,
                            ptrdiff_t to_solids) {
    vfloat squares = splat(0);
    FOR_AXES (component) {
        const float *u = a->velocity[component];
        const vfloat here = sum_of_faces(u, i, s->stride[component]);
        vfloat differences = splat(0);
        FOR_AXES (axis) {
            for (int up = 0; up < 2 && axis != component; up++) {
                const ptrdiff_t beyond = up ? i + s->stride[axis] : i - s->stride[axis];
                vfloat difference = sum_of_faces(u, beyond, s->stride[component]) - here;
                if (s->cut) {
                    const vint links = load_int(a->solids.links + i + to_solids);
                    difference =
                        choose(has_bits(links, LINK_BIT(CENTERS, axis, up)), difference, splat(0));
                }
                differences += difference;
            }
        }
        squares += differences * differences;
    }
    return vsqrt(squares) * (1.0f / 8);
}

/* A gas's diffusivity goes as its absolute temperature to the power 7/4. */
INLINE vfloat hot_diffusion_factor(vfloat warmth) {
    const vfloat ratio = 1.0f / vmax(1.0f - warmth, splat(LIGHTEST_GAS));
    const vfloat root = vsqrt(ratio);
    return ratio * root * vsqrt(root);
}

KERNEL(find_eddy_speed, EddySpeedArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vmask holds_any =
                positive(vabs(load(a->warmth + i)) + load(a->smoke + i) + load_fuel(a->fuel, i));
            vfloat speed = splat(0);
            if (lane_bits(holds_any)) {
                const vfloat of_molecules =
                    a->molecular_speed * hot_diffusion_factor(load(a->warmth + i));
                speed = choose(holds_any, eddy_speed_at(a, s, i, to_solids) + of_molecules, speed);
            }
            store(a->speed + i, zero_if_tiny(speed), n);
        }
    }
}

/* The fraction of each cell that crosses its low and its high face across each axis. Returns
 * whether any does. */
INLINE bool find_exchanges(const MixGasArgs *a, const Span *s, int row, ptrdiff_t i,
                           vfloat exchange[DIM][2]) {
    const vfloat own = load(a->eddy_speed + i);
    vfloat total = splat(0);
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            const vfloat beyond = load(a->eddy_speed + i + (2 * up - 1) * s->stride[axis]);
            exchange[axis][up] =
                vmin((own + beyond) * (0.5f * a->exchange_per_speed), splat(MOST_EXCHANGE));
            if (s->cut) {
                exchange[axis][up] *= face_opening(&a->solids, s, row, i, axis, up);
            }
            total += exchange[axis][up];
        }
    }
    return lane_bits(positive(total));
}

INLINE vfloat mixed(const float *field, const Span *s, vfloat exchange[DIM][2]) {
    const vfloat value = load(field);
    vfloat gain = splat(0);
    FOR_AXES (axis) {
        gain += exchange[axis][0] * (load(field - s->stride[axis]) - value) +
                exchange[axis][1] * (load(field + s->stride[axis]) - value);
    }
    return value + gain;
}

KERNEL(mix_gas, MixGasArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat exchange[DIM][2];
            const bool mixes = find_exchanges(a, s, row, i, exchange);
            for (int f = 0; f < a->count; f++) {
                const vfloat value = mixes ? mixed(a->in[f] + i, s, exchange) : load(a->in[f] + i);
                store(a->out[f] + i, zero_if_tiny(value), n);
            }
        }
    }
}

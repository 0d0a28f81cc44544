/* What happens to the liquid's velocity on the faces across one axis. Ghosts of the level set and
 * of potentials are read.
 *
 *   free_fall         u = the particles' mean + g dt
 *   face_coefficient  open / (density theta), where theta is the fraction of the way between the
 * two centres that is liquid (Gibou et al., 2002); zero if neither centre is push_faces        u -=
 * coefficient / open times the difference of the potential start_hand_over   motion = u + drift,
 * and change = u - before, where the coefficient is not zero end_hand_over     u = motion, and
 * before = change + blended before, once those are extended */
#include "kernels/flip/family.h"

KERNEL(free_fall, FreeFallArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat mean = load(a->before + i);
            const vfloat before = known_or(mean, splat(0));
            vfloat velocity = before + a->fall;
            if (s->cut && a->enforces_no_slip) {
                const vmask sticks =
                    has_bits(load_int(a->solids.links + i + to_solids), NO_SLIP_BIT(a->axis));
                velocity = choose(
                    sticks, load(a->solids.velocity[a->axis] + i + to_solids) + a->fall, velocity);
            }
            store(a->before + i, before, n);
            store(a->velocity + i, velocity, n);
        }
    }
}

INLINE vfloat side_factor(const CoefficientArgs *a, const Span *s, int row, ptrdiff_t n) {
    const vfloat at = a->axis == 0 ? lane_positions(s->x + s->width - (int)n)
                                   : splat((float)(a->axis == 1 ? s->y + row : s->z));
    const vfloat if_not_low =
        choose(less(at, splat((float)a->cells)), splat(1), splat(a->at_side[1]));
    return choose(positive(at), if_not_low, splat(a->at_side[0]));
}

KERNEL(face_coefficient, CoefficientArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat below = load(a->level_set + i - s->stride[a->axis]);
            const vfloat above = load(a->level_set + i);
            vfloat coefficient = side_factor(a, s, row, n);
            if (any_of_first(less(below, splat(0)) ^ less(above, splat(0)), n)) {
                coefficient /= liquid_fraction(below, above);
            }
            if (s->cut) {
                coefficient *= load(a->solids.open[a->axis] + i + to_solids);
            }
            if (a->inverse_density) {
                coefficient *= load(a->inverse_density + i);
            }
            store(a->out + i, choose(less(vmin(below, above), splat(0)), coefficient, splat(0)), n);
        }
    }
}

INLINE vfloat gradient_at(const Gradient *of, const Span *s, ptrdiff_t i, ptrdiff_t to_solids) {
    const float *potential = of->potential + i;
    return push_of(of, s, i, to_solids, load(potential) - load(potential - s->stride[of->axis]));
}

KERNEL(push_faces, PushArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->gradient.solids, s, row);
        FOR_VECTORS (row, i, n) {
            store(a->velocity + i,
                  load(a->velocity + i) - gradient_at(&a->gradient, s, i, to_solids), n);
        }
    }
}

INLINE vfloat limited_speed(const HandOverArgs *a, vfloat velocity) {
    return zero_if_tiny(vclamp(velocity, -a->speed_limit, a->speed_limit));
}

KERNEL(start_hand_over, HandOverArgs) {
    const vfloat unknown = splat(UNKNOWN_VALUE);
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->drift.solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vmask is_wet = positive(load(a->drift.coefficient + i));
            const vfloat velocity = load(a->velocity + i);
            const vfloat motion =
                limited_speed(a, velocity - gradient_at(&a->drift, s, i, to_solids));
            const vfloat change = limited_speed(a, velocity - load(a->before + i));
            store(a->motion + i, choose(is_wet, motion, unknown), n);
            store(a->change + i, choose(is_wet, change, unknown), n);
        }
    }
}

/* How far a closed face takes its solid's velocity, and not that of the liquid beside it: wholly at
 * a no-slip solid or a thin wall, and otherwise as it turns from 45 degrees to face the solid. */
INLINE vfloat hold_of_solid(const Gradient *at, const Span *s, ptrdiff_t i, ptrdiff_t to_solids) {
    const vfloat below = load(at->solids.distance + i - s->stride[at->axis]);
    const vfloat above = load(at->solids.distance + i);
    const vfloat facing = vclamp(2.0f * (above - below) * (above - below) - 1.0f, 0, 1);
    const vmask sticks =
        has_bits(load_int(at->solids.links + i + to_solids), NO_SLIP_BIT(at->axis));
    const vfloat hold = choose(sticks | positive(vmin(below, above)), splat(1), facing);
    return choose(positive(load(at->solids.open[at->axis] + i + to_solids)), splat(0), hold);
}

KERNEL(end_hand_over, HandOverArgs) {
    const Solids *solids = &a->drift.solids;
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat before = load(a->before + i);
            const vfloat motion = load(a->motion + i);
            const vfloat change = load(a->change + i);
            vfloat velocity = known_or(motion, before);
            if (s->cut) {
                velocity = lerp(velocity, load(solids->velocity[a->drift.axis] + i + to_solids),
                                hold_of_solid(&a->drift, s, i, to_solids));
            }
            store(a->velocity + i, zero_if_tiny(velocity), n);
            store(a->before + i, known_or(change, splat(0)) + a->blended * before, n);
        }
    }
}

KERNEL(largest_magnitude, ReduceArgs) {
    FOR_ROWS (row) {
        vfloat most = splat(0);
        EACH_VECTOR_OF(row, i, n, most = vmax(keep_first(vabs(load(a->a + i)), n), most));
        a->row_sums[s->row + row] = largest_lane(most);
    }
}

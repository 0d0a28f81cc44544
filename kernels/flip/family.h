/* What every kernel of FLIP includes. */
#ifndef KERNELS_FLIP_FAMILY_H
#define KERNELS_FLIP_FAMILY_H

#include "kernels/flip/kernels.h"
#include "kernels/liquid/nodes.h"

EACH_FLIP_KERNEL(DECLARE_KERNEL)

/* The surface counts as at least this far from a liquid cell's centre. A lower floor makes the
 * pressure's equation harder to solve, and a higher one moves the surface. */
#define LEAST_LIQUID_FRACTION 1e-4f

/* The fraction of the way between two centres that lies in the liquid, from their levels. It is 1
 * if neither does. */
INLINE vfloat liquid_fraction(vfloat below, vfloat above) {
    const vfloat inner = vmin(below, above);
    const vfloat outer = vmax(below, above);
    const vmask is_crossed = less(inner, splat(0)) ^ less(outer, splat(0));
    const vfloat fraction = inner / choose(is_crossed, inner - outer, splat(1));
    return choose(is_crossed, vmax(fraction, splat(LEAST_LIQUID_FRACTION)), splat(1));
}

/* The velocity that a difference in potential across a face gives it. */
INLINE vfloat push_of(const Gradient *of, const Span *s, ptrdiff_t i, ptrdiff_t to_solids,
                      vfloat difference) {
    const vfloat flux = load(of->coefficient + i) * difference;
    return s->cut ? flux / vmax(load(of->solids.open[of->axis] + i + to_solids), splat(TINY_VALUE))
                  : flux;
}

#endif

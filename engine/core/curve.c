#include "engine/core/curve.h"

#include "engine/core/numbers.h"

#include <math.h>

/* The slope at the keyframe between two secants. It is that of the parabola through the three
 * keyframes, limited to twice either secant's, and 0 at a peak, a trough or a held end. */
static double slope_between(Secant before, Secant after) {
    if (before.rise * after.rise <= 0) {
        return 0;
    }
    const double left = before.rise / before.seconds;
    const double right = after.rise / after.seconds;
    const double parabola =
        (left * after.seconds + right * before.seconds) / (before.seconds + after.seconds);
    const double limit = 2 * MIN(fabs(left), fabs(right));
    return CLAMP(parabola, -limit, limit);
}

double piece_value(const CurvePiece *piece, double time) {
    const Secant secant = piece->secant;
    const double t = CLAMP((time - piece->start) / secant.seconds, 0, 1);
    double change = t * secant.rise;
    if (piece->is_smooth) { /* Hermite's cubic, as its difference from the straight line */
        const double leaving = slope_between(piece->before, secant) * secant.seconds - secant.rise;
        const double arriving = slope_between(secant, piece->after) * secant.seconds - secant.rise;
        change += t * (1 - t) * ((1 - t) * leaving - t * arriving);
    }
    return piece->from + CLAMP(change, MIN(secant.rise, 0), MAX(secant.rise, 0));
}

/* Simpson's rule is exact for a cubic. */
double piece_mean(const CurvePiece *piece, double from, double to) {
    const double middle = piece_value(piece, (from + to) / 2);
    return middle + (piece_value(piece, from) + piece_value(piece, to) - 2 * middle) / 6;
}

/* The curve through the keyframes of one number, which values and paths share. Between two
 * keyframes it is a straight line or a cubic. The cubics' slopes are those of M. Steffen, "A simple
 * method for monotonic interpolation in one dimension" (1990), so none leaves the range of its two
 * ends. */
#ifndef ENGINE_CORE_CURVE_H
#define ENGINE_CORE_CURVE_H

#include <stdbool.h>

/* The straight line from one keyframe to the next. Beyond an end that is held, it is all zero. */
typedef struct Secant {
    double seconds;
    double rise;
} Secant;

/* The part of a curve between two keyframes. */
typedef struct CurvePiece {
    double start; /* s */
    double from;  /* the value then */
    Secant secant;
    bool is_smooth;
    Secant before, after; /* those of the pieces on either side, which shape a smooth one */
} CurvePiece;

/* The value at a time in the piece. */
double piece_value(const CurvePiece *piece, double time);

/* The exact mean between two times in the piece. */
double piece_mean(const CurvePiece *piece, double from, double to);

#endif

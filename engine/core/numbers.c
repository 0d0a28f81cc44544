#include "engine/core/numbers.h"

#include <math.h>

double exp_negative(double x) {
    if (x > 80) { /* the result would be near the least normal float */
        return 0;
    }
    /* Scaling and squaring: the Taylor series of exp(-x / 256), squared eight times. Fourteen terms
     * reach double precision at the largest x. */
    double result = 1;
    for (int term = 14; term > 0; term--) {
        result = 1 - result * x / (256 * term);
    }
    for (int k = 0; k < 8; k++) {
        result *= result;
    }
    return result;
}

void sine_and_cosine(double degrees, double *sine, double *cosine) {
    const double quarters = floor(degrees / 90 + 0.5); /* so that right angles are exact */
    const double x = (degrees - 90 * quarters) * (PI / 180);
    /* The Taylor series of sin(x) / x and cos(x), which reach double precision within 45 degrees.
     */
    double s = 1;
    double c = 1;
    for (int k = 16; k > 0; k -= 2) {
        s = 1 - s * x * x / (k * (k + 1));
        c = 1 - c * x * x / (k * (k - 1));
    }
    const double turned[4] = {s * x, c, -s * x, -c};
    const int quarter = (int)(quarters - 4 * floor(quarters / 4));
    *sine = turned[quarter];
    *cosine = turned[(quarter + 1) % 4];
}

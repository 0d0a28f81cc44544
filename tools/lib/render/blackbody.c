/* A flame's hues come from Planck's law, but its brightness does not, because that would grow a
 * million times from a dull red to a yellow flame. Instead the brightness follows the cube of the
 * temperature above the first visible glow, and then levels off. */
#include "tools/lib/render/blackbody.h"

#include <math.h>

/* The brightness curve, chosen for its look. blender_fire.py has the same. */
#define UNIT_BRIGHTNESS_RISE 1000 /* K above the first glow at which the cube is 1 */
#define MAX_BRIGHTNESS 40         /* what the curve levels off towards */

/* Photographs of fire run from deep orange to yellow, and owe the yellow to their exposure. A true
 * black body is pure red at 1000 K, and at 3000 K the pale peach of wax. So the temperatures of
 * flames are squeezed on to a line, which takes those two to 1280 K and 2040 K. Far hotter gas
 * returns to its true hue, which it has from TRUE_HUE_KELVIN on. */
#define HUE_INTERCEPT_KELVIN 900
#define HUE_SLOPE 0.38
#define TRUE_HUE_KELVIN 8000

#define FIRST_WAVELENGTH 0.38 /* micrometres */
#define WAVELENGTH_STEP 0.01

/* The colour-matching functions x, y and z of the CIE 1931 2-degree observer, by wavelength. */
static const double color_matching[][3] = {
    {0.001368, 0.000039, 0.006450}, {0.004243, 0.000120, 0.020050}, {0.014310, 0.000396, 0.067850},
    {0.043510, 0.001210, 0.207400}, {0.134380, 0.004000, 0.645600}, {0.283900, 0.011600, 1.385600},
    {0.348280, 0.023000, 1.747060}, {0.336200, 0.038000, 1.772110}, {0.290800, 0.060000, 1.669200},
    {0.195360, 0.090980, 1.287640}, {0.095640, 0.139020, 0.812950}, {0.032010, 0.208020, 0.465180},
    {0.004900, 0.323000, 0.272000}, {0.009300, 0.503000, 0.158200}, {0.063270, 0.710000, 0.078250},
    {0.165500, 0.862000, 0.042160}, {0.290400, 0.954000, 0.020300}, {0.433450, 0.994950, 0.008750},
    {0.594500, 0.995000, 0.003900}, {0.762100, 0.952000, 0.002100}, {0.916300, 0.870000, 0.001650},
    {1.026300, 0.757000, 0.001100}, {1.062200, 0.631000, 0.000800}, {1.002600, 0.503000, 0.000340},
    {0.854450, 0.381000, 0.000190}, {0.642400, 0.265000, 0.000050}, {0.447900, 0.175000, 0.000020},
    {0.283500, 0.107000, 0},        {0.164900, 0.061000, 0},        {0.087400, 0.032000, 0},
    {0.046770, 0.017000, 0},        {0.022700, 0.008210, 0},        {0.011359, 0.004102, 0},
    {0.005790, 0.002091, 0},        {0.002899, 0.001047, 0},        {0.001440, 0.000520, 0},
    {0.000690, 0.000249, 0},        {0.000332, 0.000120, 0},        {0.000166, 0.000060, 0},
    {0.000083, 0.000030, 0},        {0.000042, 0.000015, 0}};

void blackbody_xy(double kelvin, double *x, double *y) {
    const double second_radiation_constant = 1.4388e4; /* micrometre kelvins */
    double xyz[3] = {0};
    for (int k = 0; k < COUNT_OF(color_matching); k++) {
        const double wavelength = FIRST_WAVELENGTH + WAVELENGTH_STEP * k;
        const double radiance =
            pow(wavelength, -5) / expm1(second_radiation_constant / (wavelength * kelvin));
        for (int c = 0; c < 3; c++) {
            xyz[c] += radiance * color_matching[k][c];
        }
    }
    *x = xyz[0] / (xyz[0] + xyz[1] + xyz[2]);
    *y = xyz[1] / (xyz[0] + xyz[1] + xyz[2]);
}

/* Returns the temperature whose hue gas is drawn in. Both are absolute. */
static double hue_temperature(double kelvin) {
    const double of_flame = HUE_INTERCEPT_KELVIN + HUE_SLOPE * kelvin;
    return fmax(of_flame, fmin(kelvin, 2 * kelvin - TRUE_HUE_KELVIN));
}

rgba blackbody_hue(float above_ambient) {
    double x = 0, y = 0;
    blackbody_xy(hue_temperature(AMBIENT_KELVIN + above_ambient), &x, &y);
    const double z = 1 - x - y;
    /* The standard matrix from CIE XYZ to linear sRGB. */
    const rgba color = {(float)fmax(3.2406 * x - 1.5372 * y - 0.4986 * z, 0),
                        (float)fmax(-0.9689 * x + 1.8758 * y + 0.0415 * z, 0),
                        (float)fmax(0.0557 * x - 0.2040 * y + 1.0570 * z, 0), 0};
    return color / brightest_channel(color);
}

void flame_table_fill(FlameTable *table) {
    for (int step = 0; step <= FLAME_TABLE_STEPS; step++) {
        const float above_ambient = (float)(step * KELVIN_PER_STEP);
        const double rise = fmax(AMBIENT_KELVIN + above_ambient - FIRST_GLOW_KELVIN, 0);
        const double cube = pow(rise / UNIT_BRIGHTNESS_RISE, 3);
        const double brightness = cube / (1 + cube / MAX_BRIGHTNESS);
        table->light[step] = blackbody_hue(above_ambient) * (float)brightness;
    }
}

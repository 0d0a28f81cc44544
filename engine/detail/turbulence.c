/* kernels/detail/turbulence.c has the measure. This file scales it, and sets its limits. */
#include "engine/detail/turbulence.h"

#include <float.h>

/* The eddies' speed over the square root of the finest band's measure, at a strength of 1. It is a
 * matter of taste: with twice this, billows fray into fuzz. A 2D picture shows every fold, and a 3D
 * one only those that are deep enough to cast a shadow. */
#define EDDY_GAIN_2D 3.0f
#define EDDY_GAIN_3D 8.0f

/* Coarse cells. The amplitude levels off at this times the flow's mean strain, so that the few
 * fiercest places are not stirred into fog while the rest get too little. */
#define AMPLITUDE_PER_STRAIN 0.85f

/* Coarse cells. However long the step, it also levels off at this. With much more, one step would
 * fold the smallest eddies over. */
#define LARGEST_AMPLITUDE 0.7f

/* Eddies die out where their Reynolds number, on the coarse cell's size, is below about this. So a
 * flame as small as a candle's stays smooth, even if the scene gives the air no viscosity. */
#define CRITICAL_REYNOLDS 60.0f
#define AIR_VISCOSITY 1.5e-5f /* m^2/s */

/* Smoke, heat or fuel at this fraction of its peak counts in full towards the mean strain. */
#define VISIBLE_FRACTION 0.05f

/* The roles of the spare arrays, after those for the band's components. */
enum { EDDYING = 3, SHEARING };

float measure_turbulence(const Detail *detail) {
    EddyMeasureArgs measure = {.eddying = detail->spare[EDDYING],
                               .shearing = detail->spare[SHEARING],
                               .row_weights = detail->rows[0],
                               .row_strains = detail->rows[1]};
    for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
        const FilterArgs band = {.out = detail->spare[axis], .in = detail->travel[axis]};
        RUN_DETAIL(detail, finest_band, band, .reach = 1, .in = {.near = {band.in}},
                   .out = {coarse_output(detail, band.out)});
        measure.band[axis] = band.out;
        measure.travel[axis] = band.in;
    }
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        const float peak = detail->peak[FINE_SLOT(field)];
        if (!field_table[field].is_premultiplied && peak > detail->negligible[FINE_SLOT(field)]) {
            measure.visible[measure.visible_count] = field_array(detail->coarse, (int)field);
            measure.visible_scale[measure.visible_count++] = 1 / (VISIBLE_FRACTION * peak);
        }
    }
    /* The travel has been fetched for the bands. */
    RUN_DETAIL(
        detail, measure_eddies, measure, .reach = 1,
        .in = {.near = {measure.band[0], measure.band[1], measure.band[2]}},
        .out = {coarse_output(detail, measure.eddying), coarse_output(detail, measure.shearing)});
    const double weight = sum_of_rows(detail, measure.row_weights);
    return weight > 0 ? (float)(sum_of_rows(detail, measure.row_strains) / weight) : 0;
}

float find_amplitude(const Detail *detail, float strain, float dt) {
    const float h = detail->coarse->cell_size;
    const float viscosity = MAX(detail->settings->viscosity, AIR_VISCOSITY);
    const float strength = detail->settings->detail_strength;
    const AmplitudeArgs args = {
        .amplitude = detail->amplitude,
        .eddying = detail->spare[EDDYING],
        .shearing = detail->spare[SHEARING],
        .solid_distance = field_array(detail->coarse, FIELD_SOLID_DISTANCE),
        .strength = strength * (detail->coarse_grid.dim == 3 ? EDDY_GAIN_3D : EDDY_GAIN_2D),
        .viscous = CRITICAL_REYNOLDS * viscosity * dt / (h * h),
        .largest = CLAMP(AMPLITUDE_PER_STRAIN * strength * strain, FLT_EPSILON, LARGEST_AMPLITUDE)};
    RUN_DETAIL(detail, eddy_amplitude, args, .reach = 1,
               .in = {.near = {args.eddying, args.shearing}});
    return EDDY_PEAK * args.largest;
}

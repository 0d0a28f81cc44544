/* A real flame is a sheet of light gas far thinner than a cell. It is unstable under gravity, and
 * its wrinkles grow into the eddies that draw in air. A grid has no such seeds: there a round
 * burner gives a smooth, round flame that is half as long again as it should be, whatever the eddy
 * diffusivity. So burning cells get a random acceleration, as in the stochastic backscatter of
 * Mason and Thomson (1992).
 *
 * Its scales come from gravity and from the fire's characteristic diameter D*, which is that of a
 * pool with the same power and a Q* of 1, or from the burner's width if that is less. So fires of
 * any size stay similar, and a finer grid gets the same stirring. */
#include "engine/fluid/stirring.h"

#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"

#include <math.h>

/* The noise's peak over gravity, the number of its features across the fire, and how often it
 * changes, over a feature's buoyant rate sqrt(g / size). These three are fitted to pool fires.
 * Stronger noise shortens a flame. Noise that is stronger, larger or slower blurs its puffing. */
#define STIRRING_STRENGTH 1.7f
#define FEATURES_ACROSS_FIRE 8.0f
#define STIRRING_RATE 3.0f

/* Cells across a feature. Advection soon damps smaller ones. The most only bounds a search. */
#define SMALLEST_FEATURE 2.5f
#define LARGEST_FEATURE 64.0f

/* Features change size by this factor at a time, so that the pattern holds still while a power
 * changes slowly. */
#define SIZE_STEP 1.0718f /* ten to a doubling */

/* A grid too coarse for a fire's features mixes it too fast already, so the strength falls with
 * their size. It keeps this share, for the look. */
#define LEAST_SHARE 0.25f

/* How fast burning must swell a cell for the full strength, over the buoyant rate. Nearly all of a
 * flame burns faster than that. */
#define FULL_SWELLING 0.08f

/* The stirring fades below this Reynolds number of a feature, which is that of one of 5 mm. Flames
 * with smaller ones, such as a candle's, are laminar. */
#define LAMINAR_REYNOLDS 80.0f
#define AIR_VISCOSITY 1.5e-5f /* m^2/s */

#define AMBIENT_ENTHALPY (AIR_HEAT_PER_VOLUME * AMBIENT_KELVIN) /* kJ/m^3 */

/* The emitter that is on and has the highest power, or NULL if none has any. */
static const Object *strongest_burner(const Objects *objects) {
    const Object *strongest = NULL;
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        const bool is_on = object->kind == FLUE_KIND_EMITTER &&
                           (double)emitter->start < objects->step_end &&
                           (double)emitter->stop > objects->step_start;
        if (is_on && emitter->power > (strongest ? strongest->emitter.power : 0)) {
            strongest = object;
        }
    }
    return strongest;
}

/* In cells, along the level axis on which it is narrower. */
static float burner_width(const Object *burner, int dim) {
    const float along_x = shape_half_extent(&burner->placed, dim, 0);
    return 2 * (dim == 3 ? MIN(along_x, shape_half_extent(&burner->placed, dim, 2)) : along_x);
}

/* The power of the fire whose features are so many cells wide. */
static float power_for_features(const Domain *domain, float gravity, float cells) {
    const float diameter = FEATURES_ACROSS_FIRE * cells * domain->cell_size;
    const float area = domain->grid.dim == 3 ? diameter * diameter : diameter;
    return AMBIENT_ENTHALPY * area * sqrtf(gravity * diameter);
}

/* The size that suits a burner, to the nearest step. It may be too small for the grid. Fuel that
 * comes from no burner gets the smallest that is not. */
static float feature_cells(const Domain *domain, float gravity, const Object *burner) {
    if (!burner) {
        return SMALLEST_FEATURE;
    }
    const float for_width = burner_width(burner, domain->grid.dim) / FEATURES_ACROSS_FIRE;
    const float largest = CLAMP(for_width, SMALLEST_FEATURE, LARGEST_FEATURE);
    float cells = SMALLEST_FEATURE * LEAST_SHARE;
    for (;;) {
        const float half_way = cells * sqrtf(SIZE_STEP);
        if (half_way > largest ||
            power_for_features(domain, gravity, half_way) >= burner->emitter.power) {
            return cells;
        }
        cells *= SIZE_STEP;
    }
}

static float turbulent_share(float size, float gravity) {
    const float laminar_speed = LAMINAR_REYNOLDS * AIR_VISCOSITY / size;
    return gravity * size / (gravity * size + laminar_speed * laminar_speed);
}

void stir_flames(const Domain *domain, const Objects *objects, const flue_settings *settings) {
    if (!has_field(domain, FIELD_FLAME)) {
        return;
    }
    const float gravity = fabsf(settings->gravity);
    const float cells = feature_cells(domain, gravity, strongest_burner(objects));
    const float size = MAX(cells, SMALLEST_FEATURE) * domain->cell_size;
    const float buoyant_rate = sqrtf(gravity / size);
    if (buoyant_rate == 0) {
        return;
    }
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    const float resolved = MIN(cells / SMALLEST_FEATURE, 1);
    const float share = resolved * turbulent_share(size, gravity);
    const double dt = objects->step_end - objects->step_start;
    StirArgs args = {
        .flame = field_array(domain, FIELD_FLAME),
        .full_flame = FULL_SWELLING * buoyant_rate * AMBIENT_ENTHALPY / fuel_of(settings)->heat,
        .strength = STIRRING_STRENGTH * share * gravity * (float)dt,
        .noise = noise_at_time(domain, size, STIRRING_RATE * buoyant_rate,
                               settings->turbulence_seed, objects->step_start + dt / 2)};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        args.axis = axis;
        args.velocity = field_array(domain, FIELD_VELOCITY + axis);
        args.noise.seed++;
        RUN(domain, fire->stir, args, .box = field_nodes(domain, FIELD_VELOCITY + axis), .reach = 1,
            .in = {.near = {args.flame}, .skipped_axes = ALL_AXES_BUT(axis)},
            .is_independent = axis > 0);
    }
}

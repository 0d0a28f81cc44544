/* A real flame is a sheet of light gas far thinner than a cell. It is unstable under gravity, and
 * its wrinkles grow into the eddies that draw in air. A grid has no such seeds: there a round
 * burner gives a smooth, round flame that is half as long again as it should be, whatever the eddy
 * diffusivity. So burning cells get a random acceleration at the smallest size that the grid
 * carries, as in the stochastic backscatter of Mason and Thomson (1992).
 *
 * All its scales come from gravity and the cell size, so fires of any size stay similar. */
#include "engine/fluid/stirring.h"

#include "engine/fluid/hot_gas.h"

#include <math.h>

/* The noise's peak, over gravity. This is the one constant that is fitted, to the heights of pool
 * fires. Twice as much shortens them by a tenth, and four times as much blurs their puffing. */
#define STIRRING_STRENGTH 1.0f

/* Its features are this many cells wide. Advection soon damps smaller ones, and larger ones upset
 * the puffing. */
#define STIRRING_CELLS 2.5f

/* Over the buoyant rate sqrt(g / h): how often the noise changes, and how fast a cell's burning
 * must swell it for the full strength. Nearly all of a flame burns faster than that. */
#define STIRRING_RATE 0.5f
#define FULL_SWELLING 0.05f

/* The stirring fades below this Reynolds number of a cell, h sqrt(g h) over the viscosity, which is
 * that of cells of 2 mm. Flames that need smaller ones, such as a candle's, are laminar. */
#define LAMINAR_REYNOLDS 20.0f
#define AIR_VISCOSITY 1.5e-5f /* m^2/s */

static float turbulent_share(float h, float gravity) {
    const float laminar_speed = LAMINAR_REYNOLDS * AIR_VISCOSITY / h;
    return gravity * h / (gravity * h + laminar_speed * laminar_speed);
}

void stir_flames(const Domain *domain, const flue_settings *settings, double time, float dt) {
    const float gravity = fabsf(settings->gravity);
    const float h = domain->cell_size;
    const float buoyant_rate = sqrtf(gravity / h);
    if (!has_field(domain, FIELD_FLAME) || buoyant_rate == 0) {
        return;
    }
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    const float volume_per_fuel =
        fuel_of(settings)->heat / (AIR_DENSITY * AIR_HEAT_CAPACITY * AMBIENT_KELVIN);
    StirArgs args = {.flame = field_array(domain, FIELD_FLAME),
                     .full_flame = FULL_SWELLING * buoyant_rate / volume_per_fuel,
                     .strength = STIRRING_STRENGTH * turbulent_share(h, gravity) * gravity * dt,
                     .noise =
                         noise_at_time(domain, STIRRING_CELLS * h, STIRRING_RATE * buoyant_rate,
                                       settings->turbulence_seed, time + (double)dt / 2)};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        args.axis = axis;
        args.velocity = field_array(domain, FIELD_VELOCITY + axis);
        args.noise.seed++;
        RUN(domain, fire->stir, args, .box = field_nodes(domain, FIELD_VELOCITY + axis), .reach = 1,
            .is_independent = axis > 0);
    }
}

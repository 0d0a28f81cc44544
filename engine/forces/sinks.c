#include "engine/forces/sinks.h"

#include "engine/forces/masks.h"
#include "engine/objects/fuels.h"
#include "kernels/forces/kernels.h"

#include <math.h>

/* A force's times are floats, and may be off by this fraction of themselves. */
#define SWITCH_ROUNDING 1e-7

static void thin_out(const Domain *domain, const PlacedForce *placed, const Stamp *stamp,
                     float seconds, FieldSet fields) {
    const flue_force *force = placed->force;
    ThinOutArgs args = {
        .region = {.stamp = *stamp, .mask = force_mask(domain, force->mask, force->mask_level)},
        .amount = fabsf(placed->swelling) * seconds};
    Stage stage = {.kernel = domain->runtime->kernels->forces->thin_out,
                   .name = "thin_out",
                   ON_DOMAIN(domain),
                   .box =
                       cells_in(domain, shape_box(&stamp->shape, domain->grid.dim, stamp->outer))};
    for (fields &= present_fields(domain); fields;) {
        const FieldBatch batch = take_batch(&fields, MAX_BATCH);
        args.count = batch.count;
        for (int k = 0; k < batch.count; k++) {
            stage.out[k] = field_output(domain, batch.field[k]);
            args.field[k] = field_array(domain, batch.field[k]);
        }
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    }
}

/* A sink removes everything at the rate at which it swallows air, so smoke fades on its way in. A
 * burst dilutes amounts, but leaves the temperature. */
void thin_out_fields(const Domain *domain, const PlacedForce *placed, const Stamp *stamp,
                     float seconds) {
    thin_out(domain, placed, stamp, seconds,
             placed->swelling < 0 ? carried_fields() : carried_amounts());
}

static bool falls_within(float time, Period period) {
    const double rounding = SWITCH_ROUNDING * period.to;
    return (double)time >= period.from - rounding && (double)time < period.to - rounding;
}

bool run_sinks_and_bursts(const Domain *domain, const Objects *objects,
                          const flue_settings *settings) {
    const bool advection_dilutes = settings->advection == FLUE_ADVECTION_SPLIT;
    const Period substep = {.from = objects->step_start, .to = objects->step_end};
    bool any_switches = false;
    FOR_OBJECTS (object, objects) {
        const flue_force *force = &object->force;
        Period on;
        if (!is_force(object) || !changes_volume(force)) {
            continue;
        }
        any_switches |= falls_within(force->start, substep) || falls_within(force->stop, substep);
        if (!force_is_on(object, substep, &on)) {
            continue;
        }
        const PlacedForce placed = place_force_during(domain, objects, object, on);
        const float share = (float)((on.to - on.from) / (substep.to - substep.from));
        const SwellArgs args = {
            .region = {.stamp = placed.stamp,
                       .mask = force_mask(domain, force->mask, force->mask_level)},
            .swelling = field_array(domain, FIELD_SWELLING),
            .rate = placed.swelling * share,
            .solid_distance = field_array(domain, FIELD_SOLID_DISTANCE),
            .liquid_distance = field_array(domain, FIELD_LIQUID_DISTANCE)};
        RUN(domain, forces->swell, args, .box = cells_in(domain, placed.cells));
        if (placed.swelling < 0 || !advection_dilutes) {
            thin_out_fields(domain, &placed, &placed.stamp, (float)(on.to - on.from));
        }
        if (placed.swelling < 0 && is_physical(settings)) { /* its advection concentrates them */
            thin_out(domain, &placed, &placed.stamp, (float)(on.to - on.from), carried_amounts());
        }
    }
    return any_switches;
}

#include "engine/fluid/sources.h"

#include "engine/core/numbers.h"
#include "engine/fluid/combustion.h"
#include "engine/objects/emitters.h"

#include <math.h>

/* The fastest rate times a cycle's length is at most this. Fuel that an emitter holds is topped up
 * once in a cycle, so it burns too slowly by half of this. */
#define MOST_CHANGE 0.1f

/* The same along the trail of a moving emitter, where each cycle leaves a band that differs from
 * the next by this much. More than this shows. */
#define MOST_CHANGE_ALONG_TRAIL 0.012f

/* An emitter's noise takes new values no more than this many times in a cycle. */
#define MOST_NOISE_CHANGES 0.25f

/* Buoyancy is taken from the end of each cycle, so it comes half a cycle early. While the smoke or
 * the heat is changing, there are at least this many cycles in a second. */
#define CYCLES_FOR_BUOYANCY 60.0f

/* All that an emitter gives in a cycle counts as having been there for the whole of it. So a
 * substep in which one starts or stops has this many cycles in a second. */
#define CYCLES_FOR_SWITCHING 240.0f

/* These two bound the cost of rates that are meant as "at once", and of very long substeps. */
#define MOST_CYCLES_PER_SECOND 960.0f
#define MOST_CYCLES 128.0f

/* A substep that is longer than a limit by no more than rounding is not split for it. */
#define ROUNDING 1e-3f

/* The carried fields that decay, other than by burning and radiating. */
static FieldSet decaying_fields(const Domain *domain, const flue_settings *settings) {
    FieldSet fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (has_field(domain, field) &&
            setting_value(settings, field_table[field].decay_rate) > 0) {
            fields |= FIELD_BIT(field);
        }
    }
    return has_reactions(domain, settings) ? fields & ~FIELD_BIT(FIELD_TEMPERATURE) : fields;
}

/* The fastest rate at which a cell's content changes by itself, in 1/s. */
static float fastest_rate(const Domain *domain, const flue_settings *settings) {
    float rate = has_reactions(domain, settings) ? reaction_rate(domain, settings) : 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (has_field(domain, field)) {
            rate = MAX(rate, setting_value(settings, field_table[field].decay_rate));
        }
    }
    return rate;
}

static int count_cycles(const Domain *domain, const Objects *objects,
                        const flue_settings *settings) {
    const float dt = (float)(objects->step_end - objects->step_start);
    const EmitterActivity emitters = emitter_activity(objects);
    const float rate = fastest_rate(domain, settings);
    const bool is_buoyant = settings->density_buoyancy != 0 || settings->heat_buoyancy != 0;
    if (!emitters.any_is_on && !is_buoyant && !has_reactions(domain, settings)) {
        return 1; /* decay alone is exact */
    }
    float per_second = MAX(rate / MOST_CHANGE, emitters.noise_rate / MOST_NOISE_CHANGES);
    float along_trail = rate / MOST_CHANGE_ALONG_TRAIL;
    if (is_buoyant && (rate > 0 || emitters.any_changes)) {
        per_second = MAX(per_second, CYCLES_FOR_BUOYANCY);
        along_trail = MAX(along_trail, MOST_CYCLES_PER_SECOND);
    }
    if (emitters.any_switches && (is_buoyant || rate > 0)) {
        per_second = MAX(per_second, CYCLES_FOR_SWITCHING);
    }
    /* Bands that are thinner than a cell cannot be seen. */
    per_second = MAX(per_second, MIN(along_trail, emitters.travel / dt));
    const float cycles = ceilf(MIN(per_second, MOST_CYCLES_PER_SECOND) * dt - ROUNDING);
    return (int)CLAMP(cycles, 1, MOST_CYCLES);
}

Sources plan_sources(Domain *domain, Objects *objects, const flue_settings *settings,
                     float *row_burnt) {
    return (Sources){.domain = domain,
                     .objects = objects,
                     .settings = settings,
                     .row_burnt = row_burnt,
                     .cycles = count_cycles(domain, objects, settings)};
}

flue_settings settings_for_advection(const Sources *sources) {
    flue_settings settings = *sources->settings;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].decay_rate && sources->cycles > 1) {
            *setting_address(&settings, field_table[field].decay_rate) = 0;
        }
    }
    if (has_reactions(sources->domain, sources->settings)) {
        settings.cooling = 0;
    }
    return settings;
}

static void decay(const Domain *domain, const flue_settings *settings, FieldSet fields, float dt) {
    domain_charge_to(domain, FLUE_STAGE_BURN);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (fields & FIELD_BIT(field)) {
            const BlendArgs args = {.out = field_array(domain, field),
                                    .a = field_array(domain, field),
                                    .a_weight = decay_factor(settings, field, dt),
                                    .low = -VALUE_LIMIT,
                                    .high = VALUE_LIMIT};
            RUN(domain, blend, args, .box = grid_box(&domain->grid),
                .out = {field_output(domain, field)});
        }
    }
}

/* Emitters run for half of the cycle before burning and half after, as in Strang's splitting. Fuel
 * then meets the heat that comes with it, and a held value is what a user reads. */
void run_sources(const Sources *sources, int cycle) {
    Domain *domain = sources->domain;
    Objects *objects = sources->objects;
    const flue_settings *settings = sources->settings;
    const double substep = objects->step_end - objects->step_start;
    const double dt = substep / sources->cycles;
    const double start = objects->step_start + cycle * dt;
    const double end = cycle + 1 == sources->cycles ? objects->step_end : start + dt;

    const FieldSet decaying = decaying_fields(domain, settings);
    if (sources->cycles > 1) {
        decay(domain, settings, decaying, (float)dt);
    }
    EmissionSpan span = {.from = start, .to = end};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (decaying & FIELD_BIT(field)) {
            const float rate = setting_value(settings, field_table[field].decay_rate);
            span.decayed[field] = 1 - mean_decay_factor(rate, (float)dt);
        }
    }
    if (has_reactions(domain, settings)) {
        const Burning burning = {.dt = (float)dt,
                                 .substep = (float)substep,
                                 .starts_substep = cycle == 0,
                                 .row_burnt = sources->row_burnt};
        span.to = start + dt / 2;
        emit(domain, objects, &span);
        burn(domain, settings, &burning);
        span.from = span.to;
        span.to = end;
    }
    emit(domain, objects, &span);
}

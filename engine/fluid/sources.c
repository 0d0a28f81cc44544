#include "engine/fluid/sources.h"

#include "engine/core/numbers.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/wetting.h"
#include "engine/objects/emitters.h"

#include <math.h>

/* A rate of cooling or decay times a cycle's length is at most the first of these, and the burn
 * rate times it the second. Each keeps its error near 5%. */
#define MOST_DECAY 0.1f
#define MOST_BURNT 0.15f

/* The same for both along the trail of a moving emitter, where each cycle leaves a band that
 * differs from the next by this much. More than this shows. */
#define MOST_CHANGE_ALONG_TRAIL 0.012f

/* An emitter's noise takes new values no more than this many times in a cycle. */
#define MOST_NOISE_CHANGES 0.25f

/* Buoyancy is taken from between each pair of cycles, which is the midpoint rule. With one cycle it
 * is taken from the end, and comes half a substep early. So while the smoke or the heat is
 * changing, only a short substep may have one cycle, and a longer one has at least so many in a
 * second. */
#define LONGEST_SINGLE_CYCLE (1.0f / 60)
#define CYCLES_FOR_BUOYANCY 48.0f

/* All that an emitter gives in a cycle counts as having been there for the whole of it. So a
 * substep in which one starts or stops has this many cycles in a second. */
#define CYCLES_FOR_SWITCHING 240.0f

/* These two bound the cost of rates that are meant as "at once", and of very long substeps. */
#define MOST_CYCLES_PER_SECOND 960.0f
#define MOST_CYCLES 128.0f

/* A substep that is longer than a limit by no more than rounding is not split for it. */
#define ROUNDING 1e-3f

FieldSet decaying_fields(const Domain *domain, const flue_settings *settings) {
    FieldSet fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (has_field(domain, field) &&
            setting_value(settings, field_table[field].decay_rate) > 0) {
            fields |= FIELD_BIT(field);
        }
    }
    return has_reactions(domain, settings) ? fields & ~FIELD_BIT(FIELD_TEMPERATURE) : fields;
}

/* The fastest rate at which a field cools or decays, in 1/s. */
static float fastest_decay(const Domain *domain, const flue_settings *settings) {
    float rate = has_reactions(domain, settings) ? flame_cooling_rate(settings) : 0;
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
    const float decay_rate = fastest_decay(domain, settings);
    const float burn_rate = has_field(domain, FIELD_FLAME) ? settings->burn_rate : 0;
    const float rate = MAX(decay_rate, burn_rate);
    const bool is_buoyant = settings->density_buoyancy != 0 || settings->heat_buoyancy != 0;
    if (!emitters.any_is_on && !is_buoyant && !has_reactions(domain, settings)) {
        return 1; /* decay alone is exact */
    }
    float per_second = MAX(decay_rate / MOST_DECAY, burn_rate / MOST_BURNT);
    per_second = MAX(per_second, emitters.noise_rate / MOST_NOISE_CHANGES);
    float along_trail = rate / MOST_CHANGE_ALONG_TRAIL;
    if (is_buoyant && (rate > 0 || emitters.any_changes)) {
        if (dt > LONGEST_SINGLE_CYCLE * (1 + ROUNDING)) {
            per_second = MAX(per_second, MAX(CYCLES_FOR_BUOYANCY, 2 / dt));
        }
        along_trail = MAX(along_trail, MOST_CYCLES_PER_SECOND);
    }
    if (emitters.any_switches && (is_buoyant || rate > 0)) {
        per_second = MAX(per_second, CYCLES_FOR_SWITCHING);
    }
    /* Bands that are thinner than a cell cannot be seen. */
    per_second = MAX(per_second, MIN(along_trail, emitters.travel / dt));
    const float cycles = ceilf(MIN(per_second, MOST_CYCLES_PER_SECOND) * dt - ROUNDING);
    return cycles > 1 ? 2 * (int)ceilf(MIN(cycles, MOST_CYCLES) / 2) : 1;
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

/* Fuel that is held at F burns burn_rate F dt in a cycle. It takes this fraction more than F to
 * burn that much with no top-up. */
static float fuel_top_up(const Domain *domain, const flue_settings *settings, float dt) {
    if (!has_field(domain, FIELD_FLAME)) {
        return 0;
    }
    const float rate = MIN(settings->burn_rate, MOST_CYCLES_PER_SECOND);
    return 1 / mean_decay_factor(rate, MIN(dt, 1 / CYCLES_FOR_BUOYANCY)) - 1;
}

/* Emitters run for half of the cycle before burning and half after, as in Strang's splitting. Fuel
 * then meets the heat that comes with it, and a held value is what a user reads. */
CycleSpans spans_of_cycle(const Domain *domain, const flue_settings *settings, double start,
                          double end, double dt) {
    const FieldSet decaying = decaying_fields(domain, settings);
    EmissionSpan span = {.from = start, .to = end};
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (decaying & FIELD_BIT(field)) {
            const float rate = setting_value(settings, field_table[field].decay_rate);
            span.decayed[field] = 1 - mean_decay_factor(rate, (float)dt);
        }
    }
    CycleSpans spans = {.before_burning = span, .after_burning = span};
    if (has_reactions(domain, settings)) {
        spans.before_burning.to = spans.after_burning.from = start + dt / 2;
        spans.before_burning.top_up = fuel_top_up(domain, settings, (float)dt);
        spans.before_burning.ignition = settings->ignition;
    }
    return spans;
}

void run_sources(const Sources *sources, int cycle) {
    Domain *domain = sources->domain;
    Objects *objects = sources->objects;
    const flue_settings *settings = sources->settings;
    const double substep = objects->step_end - objects->step_start;
    const double dt = substep / sources->cycles;
    const double start = objects->step_start + cycle * dt;
    const double end = cycle + 1 == sources->cycles ? objects->step_end : start + dt;
    const CycleSpans spans = spans_of_cycle(domain, settings, start, end, dt);

    if (sources->cycles > 1) {
        decay(domain, settings, decaying_fields(domain, settings), (float)dt);
    }
    if (has_reactions(domain, settings)) {
        const Burning burning = {.dt = (float)dt,
                                 .substep = (float)substep,
                                 .starts_substep = cycle == 0,
                                 .row_burnt = sources->row_burnt};
        emit(domain, objects, &spans.before_burning);
        quench_fire(domain, 0);
        burn(domain, settings, &burning);
    }
    emit(domain, objects, &spans.after_burning);
    quench_fire(domain, (float)dt);
}

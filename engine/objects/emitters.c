/* An emitter is stamped into the fields, several times in a substep if it moves. Its held values
 * and its rates take separate stamps, since only the rates must add up to an exact total. */
#include "engine/objects/emitters.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"
#include "engine/objects/layers.h"
#include "engine/objects/lifting.h"
#include "engine/objects/motion.h"
#include "engine/objects/stamps.h"

#include <math.h>
#include <string.h>

/* At 1, noise could shut the whole of a small burner, and leave its fuel nowhere to go. */
#define MOST_NOISE_IN_POWER 0.98f

static void set_held_values(Emission *emission, const flue_emitter *emitter) {
    emission->hold[FIELD_DENSITY] = emitter->density;
    emission->hold[FIELD_TEMPERATURE] = emitter->temperature;
    emission->hold[FIELD_FUEL] = emitter->fuel;
}

static void set_added_values(Emission *emission, const flue_emitter *emitter, float scale) {
    emission->add[FIELD_DENSITY] = emitter->density_rate * scale;
    emission->add[FIELD_TEMPERATURE] = emitter->temperature_rate * scale;
    emission->add[FIELD_FUEL] = emitter->fuel_rate * scale;
}

static bool has_rates(const flue_emitter *emitter) {
    return emitter->density_rate != 0 || emitter->temperature_rate != 0 ||
           emitter->fuel_rate != 0 || emitter->power != 0;
}

FieldSet emitter_fields(const flue_emitter *emitter) {
    Emission emission = {0};
    set_held_values(&emission, emitter);
    set_added_values(&emission, emitter, 1);
    emission.add[FIELD_FUEL] += emitter->power;
    memcpy(emission.color, emitter->color, sizeof emission.color);
    return emission_fields(&emission);
}

/* Adds the fuel that gives the emitter's power for `seconds`. All of it goes to the cells of air,
 * however much of the stamp lies in solids or beyond the grid, and noise only moves it about. */
static void add_power(const Domain *domain, Object *object, const Shape *shape, Stamp stamp,
                      double seconds, const Fuel *fuel, const Emission *rates) {
    Emission emission = {.noise = rates->noise,
                         .noise_amount = MIN(rates->noise_amount, MOST_NOISE_IN_POWER)};
    /* In a deeper layer than on a floor, a pool on a table would burn thinned out and cool. */
    stamp.shape = trimmed_after_lift(shape, stamp.shape, domain->grid.dim);
    if (object->weight_in_air == 0 || emission.noise_amount > 0) {
        object->weight_in_air = weigh_in_air(domain, &stamp, &emission);
    }
    double weight = object->weight_in_air;
    if (weight == 0 && !emits_from_surface(&object->emitter)) {
        /* A shape that barely enters the air may miss every centre. This reaches that of any cell
         * that it touches. */
        const float half_diagonal = sqrtf((float)domain->grid.dim) / 2;
        stamp = (Stamp){.shape = *shape, .outer = half_diagonal, .width = 1, .stagger = CENTERS};
        weight = weigh_in_air(domain, &stamp, &emission);
    }
    if (weight > 0) {
        const double mass = (double)(object->emitter.power / fuel->heat) * seconds;
        const double density = mass / (weight * cell_volume(domain));
        emission.add[FIELD_FUEL] = (float)MIN(density, (double)VALUE_LIMIT);
        emission.add[FIELD_SWELLING] = emission.add[FIELD_FUEL] * vapor_volume(fuel);
        apply_stamp(domain, stamp, &emission);
    }
}

/* Adds the rates for `seconds`, spread over the cells so that their total is exact. */
static void add_rates(const Domain *domain, const Objects *objects, Object *object,
                      const Shape *shape, double seconds, const EmissionSpan *span,
                      Emission emission) {
    const int dim = domain->grid.dim;
    const bool is_layer = emits_from_surface(&object->emitter);
    const float thickness = layer_thickness(objects, object);
    const Shape thick = shape_thickened(*shape, dim, 1);
    if (box_is_empty(cells_in(domain, shape_box(&thick, dim, 1 + thickness)))) {
        return;
    }
    const float softness = object->emitter.softness / domain->cell_size;
    const Stamp stamp = is_layer ? layer_for_adding(shape, thickness, softness)
                                 : volume_for_adding(domain, objects, shape, softness);
    if (object->stamp_weight == 0 || object->weighed_solids != domain->solids_version) {
        object->stamp_weight =
            is_layer ? weigh_layer(domain, &stamp) : weigh_stamp(domain, &stamp, shape);
        object->exposed =
            has_solids(domain) && !is_layer ? exposed_fraction(domain, objects, shape) : 1;
        object->weight_in_air = 0;
        object->weighed_solids = domain->solids_version;
    }
    const double volume = is_layer
                              ? layer_volume(objects, object, shape)
                              : object_volume_as(objects, object, shape) * (double)object->exposed;
    const double scale = seconds * volume / MAX(object->stamp_weight, 1e-6);
    set_added_values(&emission, &object->emitter, (float)scale);
    for (int field = 0; field < FIELD_COUNT; field++) {
        emission.add[field] *= 1 - span->decayed[field];
    }
    if (span->fuel) {
        emission.add[FIELD_SWELLING] = emission.add[FIELD_FUEL] * vapor_volume(span->fuel);
    }
    apply_stamp(domain, stamp, &emission);
    if (span->fuel && object->emitter.power > 0) {
        add_power(domain, object, shape, stamp, seconds, span->fuel, &emission);
    }
    if (object->moved || object_may_move(object)) {
        object->stamp_weight = 0;
    }
}

void emit_from(const Domain *domain, const Objects *objects, Object *object,
               const EmissionSpan *span) {
    ensure_same_lattice(objects, domain->cell_size);
    const flue_emitter *emitter = &object->emitter;
    const Passage passage = passage_between(objects, object, span->from, span->to);
    for (int k = 0; k < passage.stamps; k++) {
        const Shape shape = stamp_shape(objects, object, &passage, k);
        Emission emission = emission_at(domain, emitter, stamp_time(&passage, k));
        if (has_rates(emitter)) {
            add_rates(domain, objects, object, &shape, passage.seconds / passage.stamps, span,
                      emission);
        }
        set_held_values(&emission, emitter);
        emission.lit_fuel = span->top_up > 0 ? emitter->fuel * (1 + span->top_up) : 0;
        emission.ignition = span->ignition;
        hold_in_emitter(domain, objects, object, &shape, &emission);
    }
}

void emit(const Domain *domain, Objects *objects, const EmissionSpan *span) {
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    FOR_OBJECTS (object, objects) {
        emit_from(domain, objects, object, span);
    }
}

EmitterActivity emitter_activity(const Objects *objects) {
    const double dt = objects->step_end - objects->step_start;
    EmitterActivity activity = {0};
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        const Passage passage =
            passage_between(objects, object, objects->step_start, objects->step_end);
        activity.any_blows |= passage.stamps > 0 && emitter_blows(object);
        if (passage.stamps == 0 || !emitter_fields(emitter)) {
            continue;
        }
        const float travel = object_travel(objects, object);
        const float noise_rate = emitter->noise > 0 ? emitter->noise_rate : 0;
        activity.any_switches |= passage.seconds < dt - time_rounding(objects->step_end, dt);
        activity.any_is_on = true;
        activity.any_changes |= has_rates(emitter) || noise_rate > 0 || travel > 0;
        activity.travel = MAX(activity.travel, travel);
        activity.noise_rate = MAX(activity.noise_rate, noise_rate);
    }
    return activity;
}

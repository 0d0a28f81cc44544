/* The velocity that an emitter holds just before the projection. It is the sum of its own, which
 * turns with its shape, a speed along the shape's normal, and a part of the shape's motion. */
#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"
#include "engine/objects/layers.h"
#include "engine/objects/stamps.h"

static bool blows_unevenly(const Object *object) {
    return object->emitter.normal_speed != 0 || (object->emitter.inherit != 0 && object->moved);
}

bool emitter_blows(const Object *object) {
    return dot3(object->emitter.velocity, object->emitter.velocity) > 0 || blows_unevenly(object);
}

/* The velocity that an emitter gives at a face, along its normal and from its own motion. Inside a
 * shape the first falls to zero at the middle, as the flow from an even source does. */
static float uneven_velocity(const VaryingHold *hold, const Stamp *stamp, const float point[3]) {
    const Object *object = hold->object;
    const Shape *shape = &stamp->shape;
    const int dim = hold->objects->dim;
    const int axis = stamp->stagger;
    float velocity = 0;
    if (object->emitter.normal_speed != 0) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + 0.5f;
        const float above = shape_distance(shape, dim, beside);
        beside[axis] = point[axis] - 0.5f;
        const float below = shape_distance(shape, dim, beside);
        const float depth = -(above + below) / (2 * MAX(shape_inradius(shape, dim), 1));
        velocity +=
            object->emitter.normal_speed * CLAMP(above - below, -1, 1) * CLAMP(1 - depth, 0, 1);
    }
    if (object->emitter.inherit != 0) {
        float at_end[3]; /* object_velocity knows the place where the substep ends */
        object_carry_to_end(hold->objects, object, shape, point, at_end);
        velocity += object->emitter.inherit * object_velocity(hold->objects, object, at_end, axis);
    }
    return velocity;
}

/* A flow straight out of a shape is all divergence, which the projection would remove. So the air
 * that leaves, the speed times the area, is made at the surface, or all through the volume. */
typedef struct Outflow {
    Stamp stamp;
    float swelling; /* 1/s, where the stamp's weight is 1 */
} Outflow;

static Outflow outflow_of(const Domain *domain, const Objects *objects, const Object *object,
                          const Shape *shape) {
    const bool is_layer = emits_from_surface(&object->emitter);
    const Stamp stamp =
        is_layer ? layer_for_outflow(shape) : volume_for_adding(domain, objects, shape, 0);
    const double weight =
        is_layer ? weigh_layer(domain, &stamp) : weigh_stamp(domain, &stamp, shape);
    const float exposed =
        has_solids(domain) && !is_layer ? exposed_fraction(domain, objects, shape) : 1;
    const double flux = (double)(exposed * object->emitter.normal_speed / domain->cell_size) *
                        shape_area(shape, objects->dim);
    return (Outflow){.stamp = stamp, .swelling = (float)(flux / MAX(weight, 1e-6))};
}

static void make_outflow(const Domain *domain, const Objects *objects, const Object *object,
                         const Passage *passage) {
    const Outflow outflow = outflow_of(domain, objects, object, &object->placed);
    const double time_on = passage->seconds / (objects->step_end - objects->step_start);
    const Emission emission = {.add[FIELD_SWELLING] = outflow.swelling * (float)time_on};
    stamp_fields(domain, outflow.stamp, &emission,
                 (FieldBatch){.count = 1, .field = {FIELD_SWELLING}});
}

/* Whether the velocity that the substep starts with has an emitter's outflow in it. */
static bool was_on(const flue_emitter *emitter, const Objects *objects) {
    const double start = objects->step_start;
    return (double)emitter->stop >= start &&
           (double)emitter->start < start - time_rounding(start, objects->step_end - start);
}

void fill_outflows(const Domain *domain, const Objects *objects) {
    const double dt = objects->step_end - objects->step_start;
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        FieldSet held = 0; /* a rate gives its total however much air it goes into */
        held |= emitter->density > 0 && emitter->density_rate == 0 ? FIELD_BIT(FIELD_DENSITY) : 0;
        held |= emitter->fuel > 0 && emitter->fuel_rate == 0 ? FIELD_BIT(FIELD_FUEL) : 0;
        if (emitter->normal_speed <= 0 || !held || !was_on(emitter, objects)) {
            continue;
        }
        const Outflow outflow = outflow_of(domain, objects, object, &object->previous);
        const Emission emission = {.growth = outflow.swelling * (float)dt};
        stamp_fields(domain, outflow.stamp, &emission, take_batch(&held, MAX_EMIT_BATCH));
    }
}

/* Advection thins the amounts in a cell that swells, and concentrates those in one that shrinks,
 * but it leaves the warmth. Without this, a burner that blows would heat the same gas for ever. */
void exchange_air(const Domain *domain, const Objects *objects) {
    const float dt = (float)(objects->step_end - objects->step_start);
    const FieldSet amounts =
        present_fields(domain) & carried_amounts() & ~FIELD_BITS(FIELD_COLOR, 3);
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        const bool blows_cold = emitter->normal_speed > 0 && emitter->temperature == 0;
        if (!(blows_cold || emitter->normal_speed < 0) || !was_on(emitter, objects)) {
            continue;
        }
        const Outflow outflow = outflow_of(domain, objects, object, &object->previous);
        const float gained = outflow.swelling * dt;
        const Emission emission = {.growth = blows_cold ? -gained / (1 + gained) : MAX(gained, -1)};
        for (FieldSet fields = blows_cold ? FIELD_BIT(FIELD_WARMTH) : amounts; fields;) {
            stamp_fields(domain, outflow.stamp, &emission, take_batch(&fields, MAX_EMIT_BATCH));
        }
    }
}

bool blow(const Domain *domain, const Objects *objects, float pressure_weight,
          const float *gas_density) {
    ensure_same_lattice(objects, domain->cell_size);
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    const double start = objects->step_start;
    const double rounding = time_rounding(start, objects->step_end - start);
    bool jet_started = false;
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        if (!emitter_blows(object)) {
            continue;
        }
        const Passage passage = passage_between(objects, object, start, objects->step_end);
        for (int k = 0; k < passage.stamps; k++) {
            const Shape shape = stamp_shape(objects, object, &passage, k);
            Emission emission = emission_at(domain, emitter, stamp_time(&passage, k));
            emission.pressure_weight = pressure_weight;
            emission.gas_density = gas_density;
            if (blows_unevenly(object)) {
                emission.varying =
                    (VaryingHold){.at = uneven_velocity, .objects = objects, .object = object};
            }
            for (int own_axis = 0; own_axis < domain->grid.dim; own_axis++) {
                for (int axis = 0; axis < 3; axis++) { /* the velocity turns with the shape */
                    emission.hold[FIELD_VELOCITY + axis] +=
                        emitter->velocity[own_axis] * shape.axes[own_axis][axis];
                }
            }
            hold_in_emitter(domain, objects, object, &shape, &emission);
        }
        if (passage.stamps > 0 && emitter->normal_speed != 0) {
            make_outflow(domain, objects, object, &passage);
        }
        jet_started |= passage.stamps > 0 && (double)emitter->start >= start - rounding;
    }
    return jet_started;
}

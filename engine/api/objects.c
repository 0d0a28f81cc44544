/* The public calls that add objects and change emitters, and that list and remove anything
 * with an id. */
#include "engine/api/objects.h"

#include "engine/api/still_air.h"
#include "engine/api/waves.h"
#include "engine/fluid/frame_pressure.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solids.h"

#include <string.h>

/* Limits on a shape that is a sampled distance field. */
enum { MAX_SAMPLES = 1 << 28 }; /* a gigabyte of floats */
#define MIN_FIELD_EXTENT 1e-9   /* m */
#define MAX_SAMPLE_DISTANCE 1e9 /* m */

flue_status reserve_solids_for(flue_sim *sim, Object *object) {
    if (!can_be_obstacle(object)) {
        return FLUE_OK;
    }
    if (object_may_move(object) && !has_field(&sim->gas.domain, FIELD_FRAME_PRESSURE)) {
        TRY(sim_reserve(sim, FIELD_BIT(FIELD_FRAME_PRESSURE)));
        reset_frame_pressure(&sim->gas);
    }
    object_bound_motion(&sim->objects, object);
    return gas_reserve_obstacle(&sim->gas, &sim->objects, object);
}

void place_solids_for(flue_sim *sim, const Object *object, Box old_band) {
    if (is_obstacle(object)) {
        solids_invalidate(&sim->gas.domain, old_band);
        solids_insert(&sim->gas.domain, object);
        detail_clear_shape(sim->detail, &object->placed);
        sim->gas.needs_projection = true;
    }
}

flue_status find_object(flue_sim *sim, flue_id id, Object **object) {
    REQUIRE_SIM(sim);
    *object = object_with_id(&sim->objects, id);
    return *object
               ? FLUE_OK
               : REFUSE(&sim->error,
                        "no emitter or obstacle has the id %u, nor any tap, drain or force", id);
}

flue_status find_object_of_kind(flue_sim *sim, flue_id id, int32_t kind, Object **object) {
    static const char *const names[] = {[FLUE_KIND_EMITTER] = "an emitter",
                                        [FLUE_KIND_OBSTACLE] = "an obstacle",
                                        [FLUE_KIND_TAP] = "a tap",
                                        [FLUE_KIND_DRAIN] = "a drain",
                                        [FLUE_KIND_FORCE] = "a force"};
    TRY(find_object(sim, id, object));
    if ((*object)->kind != kind) {
        return REFUSE(&sim->error, "id %u is %s, not %s", id, names[(*object)->kind], names[kind]);
    }
    return FLUE_OK;
}

size_t shape_sample_count(const flue_shape *shape, int dim) {
    if (shape->kind != FLUE_SHAPE_FIELD) {
        return 0;
    }
    double count = 1; /* the product could overflow an integer */
    for (int axis = 0; axis < dim; axis++) {
        count *= MAX(shape->sample_counts[axis], 0);
    }
    return count <= (double)MAX_SAMPLES ? (size_t)count : 0;
}

flue_status copy_shape_in(flue_sim *sim, const flue_shape *given_shape, flue_shape *shape) {
    TRY(copy_in(FLUE_STRUCT_SHAPE, given_shape, shape, &sim->error));
    const float *given_samples = shape->samples;
    const size_t count = shape_sample_count(shape, sim_dim(sim));
    shape->samples = NULL;
    shape->velocities = NULL;
    add_spin(shape->rotation, shape->spin, -sim->gas.time);
    if (shape->kind != FLUE_SHAPE_FIELD) {
        return FLUE_OK;
    }
    if (count == 0) {
        return REFUSE(&sim->error, "sample_counts must be positive, and at most 2^28 in all");
    }
    TRY(check_numbers("a field's extent", shape->extent, (size_t)sim_dim(sim), MIN_FIELD_EXTENT,
                      MAX_DISTANCE, &sim->error));
    TRY(check_numbers("samples", given_samples, count, -MAX_SAMPLE_DISTANCE, MAX_SAMPLE_DISTANCE,
                      &sim->error));
    float *copy = NULL;
    TRY(memory_get(&sim->runtime.memory, count * sizeof(float), &copy));
    memcpy(copy, given_samples, count * sizeof(float));
    shape->samples = copy;
    return FLUE_OK;
}

flue_status add_object(flue_sim *sim, const flue_shape *shape, Object *object, FieldSet fields,
                       flue_id *id) {
    Objects *objects = &sim->objects;
    TRY(sim->waves ? check_kind_suits_waves(sim, object->kind) : FLUE_OK);
    if (objects->count == MAX_OBJECTS || sim->last_id == UINT32_MAX) {
        return report(&sim->error, FLUE_ERROR_LIMIT,
                      "the limit is %d emitters and obstacles, with taps, drains and forces",
                      MAX_OBJECTS);
    }
    TRY(memory_grow(&sim->runtime.memory, sizeof(Object), objects->count + 1, &objects->capacity,
                    &objects->list));
    TRY(copy_shape_in(sim, shape, &object->shape));
    object_place(objects, object, pose_make(object->shape.center, object->shape.rotation),
                 sim->gas.time);
    flue_status status = reserve_solids_for(sim, object);
    if (status == FLUE_OK) {
        status = sim_reserve(sim, fields);
    }
    if (status == FLUE_OK && object->kind == FLUE_KIND_EMITTER) {
        status = wake_air(sim);
    }
    if (status != FLUE_OK) {
        object_free(object, &sim->runtime.memory);
        return status;
    }
    object->volume = shape_volume(&object->placed, sim_dim(sim));
    object->id = ++sim->last_id;
    objects->list[objects->count++] = *object;
    place_solids_for(sim, object, (Box){0});
    if (id) {
        *id = object->id;
    }
    return FLUE_OK;
}

flue_status check_period(flue_sim *sim, float start, float stop) {
    return stop < start ? REFUSE(&sim->error, "stop comes before start") : FLUE_OK;
}

static flue_status copy_emitter_in(flue_sim *sim, const flue_emitter *given,
                                   flue_emitter *emitter) {
    TRY(copy_in(FLUE_STRUCT_EMITTER, given, emitter, &sim->error));
    return check_period(sim, emitter->start, emitter->stop);
}

static FieldSet fields_for_emitter(const flue_emitter *emitter) {
    return emitter_fields(emitter) | (emitter->normal_speed != 0 ? FIELD_BIT(FIELD_SWELLING) : 0) |
           (emitter->collide ? FIELD_BIT(FIELD_SOLID_DISTANCE) : 0);
}

flue_status flue_add_emitter(flue_sim *sim, const flue_shape *shape, const flue_emitter *emitter,
                             flue_id *id) {
    REQUIRE_SIM(sim);
    Object object = {.kind = FLUE_KIND_EMITTER};
    TRY(copy_emitter_in(sim, emitter, &object.emitter));
    flue_obstacle_init(&object.obstacle); /* for one that collides */
    return add_object(sim, shape, &object, fields_for_emitter(&object.emitter), id);
}

flue_status flue_get_emitter(flue_sim *sim, flue_id id, flue_emitter *emitter) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_EMITTER, &object));
    return copy_out(FLUE_STRUCT_EMITTER, &object->emitter, emitter, &sim->error);
}

/* Makes an emitter solid, or stops it being so. */
static flue_status switch_collision(flue_sim *sim, Object *object, bool collides) {
    Object changed = *object;
    changed.emitter.collide = collides;
    changed.band = shape_box(&object->placed, sim_dim(sim), SOLID_BAND);
    TRY(reserve_solids_for(sim, &changed));
    TRY(sim_reserve(sim, FIELD_BIT(FIELD_SOLID_DISTANCE)));
    *object = changed;
    solids_invalidate(&sim->gas.domain, object->band);
    place_solids_for(sim, object, (Box){0});
    sim->gas.needs_projection = true;
    return FLUE_OK;
}

flue_status flue_set_emitter(flue_sim *sim, flue_id id, const flue_emitter *emitter) {
    Object *object = NULL;
    flue_emitter checked;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_EMITTER, &object));
    TRY(copy_emitter_in(sim, emitter, &checked));
    TRY(sim_reserve(sim, fields_for_emitter(&checked) & ~FIELD_BIT(FIELD_SOLID_DISTANCE)));
    if (checked.collide != object->emitter.collide) {
        TRY(switch_collision(sim, object, checked.collide));
    }
    object->emitter = checked;
    object->stamp_weight = 0; /* the weights depend on the softness, so they are summed again */
    return FLUE_OK;
}

flue_status flue_remove(flue_sim *sim, flue_id id) {
    REQUIRE_SIM(sim);
    Body *body = body_with_id(&sim->bodies, id);
    if (body) {
        bodies_remove(&sim->bodies, body);
        return FLUE_OK;
    }
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    /* Any object's going moves the later ones in the list, by which the obstacles are indexed. */
    if (has_solids(&sim->gas.domain)) {
        solids_invalidate(&sim->gas.domain, is_obstacle(object) ? object->band : (Box){0});
    }
    sim->gas.needs_projection |= is_obstacle(object);
    object_free(object, &sim->runtime.memory);
    const size_t later_objects = (size_t)(objects_end(&sim->objects) - object - 1);
    memmove(object, object + 1, sizeof *object * later_objects);
    sim->objects.count--;
    return FLUE_OK;
}

flue_id flue_next_id(const flue_sim *sim, int32_t kind, flue_id after) {
    if (!sim) {
        return 0;
    }
    if (kind == FLUE_KIND_BODY) {
        const Body *body = body_after_id(&sim->bodies, after);
        return body ? body->id : 0;
    }
    for (const Object *object = object_after_id(&sim->objects, after);
         object != objects_end(&sim->objects); object++) {
        if (object->kind == kind || (kind == FLUE_KIND_OBSTACLE && object->emitter.collide)) {
            return object->id;
        }
    }
    return 0;
}

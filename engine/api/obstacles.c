/* The public calls that add and change obstacles, and their starting and stopping. */
#include "engine/api/obstacles.h"

#include "engine/api/objects.h"
#include "engine/fluid/loads.h"
#include "engine/objects/presence.h"
#include "engine/objects/solids.h"

#include <string.h>

static flue_status copy_obstacle_in(flue_sim *sim, const flue_obstacle *given, Object *object) {
    TRY(copy_in(FLUE_STRUCT_OBSTACLE, given, &object->obstacle, &sim->error));
    object->presence = presence_at(object, sim->gas.time);
    return check_period(sim, object->obstacle.start, object->obstacle.stop);
}

flue_status flue_add_obstacle(flue_sim *sim, const flue_shape *shape, const flue_obstacle *obstacle,
                              flue_id *id) {
    REQUIRE_SIM(sim);
    Object object = {.kind = FLUE_KIND_OBSTACLE};
    TRY(copy_obstacle_in(sim, obstacle, &object));
    return add_object(sim, shape, &object, FIELD_BIT(FIELD_SOLID_DISTANCE), id);
}

/* Finds an obstacle, or an emitter that collides. */
static flue_status find_solid(flue_sim *sim, flue_id id, Object **object) {
    TRY(find_object(sim, id, object));
    return can_be_obstacle(*object) ? FLUE_OK
                                    : find_object_of_kind(sim, id, FLUE_KIND_OBSTACLE, object);
}

/* An emitter that collides has the defaults. */
flue_status flue_get_obstacle(flue_sim *sim, flue_id id, flue_obstacle *obstacle) {
    Object *object = NULL;
    TRY(find_solid(sim, id, &object));
    return copy_out(FLUE_STRUCT_OBSTACLE, &object->obstacle, obstacle, &sim->error);
}

flue_status flue_set_obstacle(flue_sim *sim, flue_id id, const flue_obstacle *obstacle) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_OBSTACLE, &object));
    const Object old = *object;
    Object changed = old;
    TRY(copy_obstacle_in(sim, obstacle, &changed));
    if (changed.presence != old.presence) {
        changed.band = shape_box(&changed.placed, sim_dim(sim), SOLID_BAND);
        TRY(reserve_solids_for(sim, &changed));
    }
    *object = changed;

    const bool comes_or_goes = is_obstacle(object) != is_obstacle(&old);
    if (is_obstacle(&old) && (comes_or_goes || old.obstacle.no_slip != object->obstacle.no_slip)) {
        solids_invalidate(&sim->gas.domain, object->band);
    }
    if (comes_or_goes) {
        place_solids_for(sim, object, (Box){0});
        sim->gas.needs_projection = true;
        sim->gas.pressure_is_impulse = true;
    }
    return FLUE_OK;
}

static flue_status find_loaded_solid(flue_sim *sim, flue_id id, Object **object) {
    TRY(find_solid(sim, id, object));
    return sim->waves ? REFUSE(&sim->error, "the force of waves on an obstacle is not measured")
                      : FLUE_OK;
}

flue_status flue_obstacle_force(flue_sim *sim, flue_id id, double force[3], double torque[3]) {
    Object *object = NULL;
    TRY(find_loaded_solid(sim, id, &object));
    Load load = object->mean_load.load;
    if (object->mean_load.seconds == 0) {
        solids_catch_up_for_reading(&sim->gas.domain, &sim->objects);
        load = load_on_obstacle(&sim->gas, &sim->objects, &sim->settings, object);
    }
    if (force) {
        memcpy(force, load.force, sizeof load.force);
    }
    if (torque) {
        memcpy(torque, load.torque, sizeof load.torque);
    }
    return FLUE_OK;
}

flue_status flue_set_obstacle_averaging(flue_sim *sim, flue_id id, int32_t on) {
    Object *object = NULL;
    TRY(find_loaded_solid(sim, id, &object));
    if (on != 0 && on != 1) {
        return REFUSE(&sim->error, "on must be 0 or 1, not %d", on);
    }
    if (object->mean_load.is_kept != on) {
        object->mean_load = (MeanLoad){.is_kept = on};
    }
    return FLUE_OK;
}

bool start_and_stop_obstacles(flue_sim *sim) {
    Domain *domain = &sim->gas.domain;
    Box changed = {0};
    FOR_OBJECTS (object, &sim->objects) {
        const bool was_solid = is_obstacle(object);
        object->presence = presence_at(object, sim->gas.time);
        if (is_obstacle(object) != was_solid) {
            object->band = shape_box(&object->placed, sim_dim(sim), SOLID_BAND);
            changed = box_union(changed, object->band);
        }
    }
    if (box_is_empty(changed)) {
        return false;
    }
    domain_finish(domain);
    solids_rebuild(domain, &sim->objects, changed);
    detail_empty_solids(sim->detail);
    sim->gas.needs_projection = true;
    sim->gas.pressure_is_impulse = true; /* the old pressure may jump across a wall that has gone */
    return true;
}

/* The public calls on taps and drains. */
#include "engine/api/objects.h"
#include "engine/api/water.h"

static flue_status copy_tap_in(flue_sim *sim, const flue_tap *given, flue_tap *tap) {
    TRY(copy_in(FLUE_STRUCT_TAP, given, tap, &sim->error));
    TRY(check_liquid_number(sim, tap->liquid));
    return check_period(sim, tap->start, tap->stop);
}

static flue_status copy_drain_in(flue_sim *sim, const flue_drain *given, flue_drain *drain) {
    TRY(copy_in(FLUE_STRUCT_DRAIN, given, drain, &sim->error));
    return check_period(sim, drain->start, drain->stop);
}

flue_status flue_add_tap(flue_sim *sim, const flue_shape *shape, const flue_tap *tap, flue_id *id) {
    REQUIRE_SIM(sim);
    Object object = {.kind = FLUE_KIND_TAP};
    TRY(copy_tap_in(sim, tap, &object.tap));
    TRY(reserve_liquids(sim, tap_particle_limit(&sim->liquids)));
    return add_object(sim, shape, &object, 0, id);
}

flue_status flue_add_drain(flue_sim *sim, const flue_shape *shape, const flue_drain *drain,
                           flue_id *id) {
    REQUIRE_SIM(sim);
    Object object = {.kind = FLUE_KIND_DRAIN};
    TRY(copy_drain_in(sim, drain, &object.drain));
    return add_object(sim, shape, &object, 0, id);
}

flue_status flue_get_tap(flue_sim *sim, flue_id id, flue_tap *tap) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_TAP, &object));
    return copy_out(FLUE_STRUCT_TAP, &object->tap, tap, &sim->error);
}

flue_status flue_set_tap(flue_sim *sim, flue_id id, const flue_tap *tap) {
    Object *object = NULL;
    flue_tap checked;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_TAP, &object));
    TRY(copy_tap_in(sim, tap, &checked));
    object->tap = checked;
    return FLUE_OK;
}

flue_status flue_get_drain(flue_sim *sim, flue_id id, flue_drain *drain) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_DRAIN, &object));
    return copy_out(FLUE_STRUCT_DRAIN, &object->drain, drain, &sim->error);
}

flue_status flue_set_drain(flue_sim *sim, flue_id id, const flue_drain *drain) {
    Object *object = NULL;
    flue_drain checked;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_DRAIN, &object));
    TRY(copy_drain_in(sim, drain, &checked));
    object->drain = checked;
    return FLUE_OK;
}

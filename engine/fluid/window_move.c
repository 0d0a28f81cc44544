/* The pressure is zero on an open side, so it gives the air no speed along that side. Undisturbed
 * air beyond it therefore adds no vorticity, and one projection then gives the flow that the same
 * vortices make in the larger window. */
#include "engine/fluid/window_move.h"

#include "engine/core/numbers.h"
#include "engine/objects/solids.h"

#include <string.h>

typedef struct Handover {
    const Domain *from;
    Domain *to;
    int field;
    Box nodes; /* that both have, in the lattice */
} Handover;

static void copy_part(void *context, int part, int worker) {
    (void)worker;
    const Handover *handover = context;
    const Box source = grid_from_lattice(&handover->from->grid, handover->nodes);
    const Box target = grid_from_lattice(&handover->to->grid, handover->nodes);
    const float *from = field_array(handover->from, handover->field);
    float *to = field_array(handover->to, handover->field);
    const size_t bytes = sizeof(float) * (size_t)(source.high[0] - source.low[0]);
    const int height = source.high[1] - source.low[1];
    const int64_t rows = (int64_t)height * (source.high[2] - source.low[2]);
    const int parts = handover->to->runtime->team.size;
    for (int64_t row = rows * part / parts; row < rows * (part + 1) / parts; row++) {
        const int y = (int)(row % height);
        const int z = (int)(row / height);
        memcpy(to + grid_index(&handover->to->grid, target.low[0], target.low[1] + y,
                               target.low[2] + z),
               from + grid_index(&handover->from->grid, source.low[0], source.low[1] + y,
                                 source.low[2] + z),
               bytes);
    }
}

static void hand_over_fields(void *context) {
    Handover *handover = context;
    const Domain *from = handover->from;
    const Domain *to = handover->to;
    for (int axis = 0; axis < to->grid.dim; axis++) {
        const int field = FIELD_VELOCITY + axis;
        fill_array(to, field_array(to, field), to->outside_velocity[axis], field_nodes(to, field));
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].storage != STORAGE_VALUES || !has_field(from, field)) {
            continue;
        }
        handover->field = field;
        handover->nodes =
            box_intersection(box_shifted(field_nodes(from, field), from->grid.offset, 1),
                             box_shifted(field_nodes(to, field), to->grid.offset, 1));
        domain_finish(to);
        if (!box_is_empty(handover->nodes)) {
            team_run(&to->runtime->team, copy_part, handover, to->runtime->team.size);
        }
        fill_ghosts(to, field, field_nodes(to, field));
    }
}

static void hand_over_history(Gas *gas, const Gas *old) {
    gas->time = old->time;
    gas->steps = old->steps;
    gas->last_dt = old->last_dt;
    gas->domain.max_speed = old->domain.max_speed;
    memcpy(gas->domain.outside_velocity, old->domain.outside_velocity,
           sizeof gas->domain.outside_velocity);
    gas->confinement.energy = old->confinement.energy;
    gas->confinement.unaided = old->confinement.unaided;
    gas->confinement.reference = old->confinement.reference;
    gas->confinement.ceiling = old->confinement.ceiling;
    gas->needs_projection = true;
    /* Where a side has moved in, the old pressure would jump to zero across it. */
    gas->pressure_is_impulse =
        old->pressure_is_impulse ||
        !box_contains(grid_window(&gas->domain.grid), grid_window(&old->domain.grid));
}

static flue_status build_solids(Gas *gas, const Objects *objects) {
    Domain *domain = &gas->domain;
    TRY(box_tree_reserve(&domain->obstacle_tree, objects->count, &domain->runtime->memory));
    TRY(gas_reserve_solid_rows(gas, objects, 0));
    TRY(gas_reserve_solid_rows(gas, objects, solids_count_new_rows(domain, objects)));
    solids_rebuild_now(domain, objects, grid_window(&domain->grid));
    return FLUE_OK;
}

flue_status gas_start_move(Gas *gas, Gas *old, Box window, const Objects *objects,
                           const flue_settings *settings) {
    Runtime *runtime = gas->domain.runtime;
    *old = *gas;
    memset(gas, 0, sizeof *gas);
    TRY(gas_create_bare(gas, runtime, &old->domain.lattice, window, settings));
    TRY(domain_reserve(&gas->domain, present_fields(&old->domain), 0));
    hand_over_history(gas, old);
    runtime_run(runtime, box_volume(window), hand_over_fields,
                &(Handover){.from = &old->domain, .to = &gas->domain});
    return has_solids(&gas->domain) ? build_solids(gas, objects) : FLUE_OK;
}

void gas_finish_move(Gas *old, Objects *objects) {
    gas_free(old);
    FOR_OBJECTS (object, objects) {
        object->stamp_weight = 0; /* it was summed over the old window's solids */
    }
}

void gas_cancel_move(Gas *gas, const Gas *old) {
    gas_free(gas);
    *gas = *old;
}

#include "engine/fluid/gas.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/fluid/advection.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/compression.h"
#include "engine/fluid/diffusion.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/wet_projection.h"
#include "engine/fluid/wind.h"
#include "engine/forces/gains.h"
#include "engine/objects/solid_bounds.h"
#include "engine/objects/solids.h"
#include "engine/objects/swept_cells.h"

/* The most audits in a round of calls that changes each object once. With more, the pool is a
 * little tighter and the round takes longer. */
enum { AUDITS_PER_ROUND = 8 };

/* Each stage returns its scratch arrays, so the step needs as many as the stage that needs most. */
static int scratch_count(int dim, FieldSet fields, const flue_settings *settings) {
    const bool with_solids = fields & FIELD_BIT(FIELD_SOLID_DISTANCE);
    const int counts[] = {advection_scratch_count(dim, fields, settings),
                          with_solids ? refill_scratch_count(fields) : 0,
                          DIFFUSION_SCRATCH_COUNT,
                          forces_scratch_count(dim, settings),
                          fields & FIELD_BIT(FIELD_DRAG) ? gains_scratch_count(dim) : 0,
                          projection_scratch_count(settings, with_solids),
                          fields & FIELD_BIT(FIELD_LIQUID_VELOCITY) ? WET_PROJECTION_SCRATCH_COUNT
                                                                    : 0};
    int most = 0;
    for (int k = 0; k < COUNT_OF(counts); k++) {
        most = MAX(most, counts[k]);
    }
    return most;
}

FieldSet gas_fields_with(const Gas *gas, FieldSet fields, const flue_settings *settings) {
    fields |= present_fields(&gas->domain);
    fields = complete_fields(fields | combustion_fields(fields, settings), gas->domain.grid.dim);
    const bool is_compressed = is_physical(settings) && may_be_sealed(&gas->domain, fields);
    return fields | (is_compressed ? FIELD_BIT(FIELD_COMPRESSION) : 0);
}

static flue_status reserve_fields(Gas *gas, FieldSet fields, const flue_settings *settings) {
    const int dim = gas->domain.grid.dim;
    fields = gas_fields_with(gas, fields, settings);
    if (fields & FIELD_BIT(FIELD_LIQUID_VELOCITY)) {
        TRY(projection_reserve_liquids(&gas->projection));
    }
    if (is_physical(settings)) {
        TRY(projection_reserve_inertia(&gas->projection));
    }
    return domain_reserve(&gas->domain, fields, scratch_count(dim, fields, settings));
}

int gas_scratch_count(const Gas *gas, const flue_settings *settings) {
    return scratch_count(gas->domain.grid.dim, present_fields(&gas->domain), settings);
}

flue_status gas_create_bare(Gas *gas, Runtime *runtime, const flue_grid *lattice, Box window,
                            const flue_settings *settings) {
    Domain *domain = &gas->domain;
    TRY(domain_create(domain, runtime, lattice, window));
    domain_set_wind(domain, settings->wind);
    TRY(runtime_get_rows(runtime, &domain->grid, &gas->row_burnt));
    TRY(transport_rows_create(&gas->transport, domain));
    TRY(confinement_create(&gas->confinement, domain));
    return projection_create(&gas->projection, domain);
}

flue_status gas_create(Gas *gas, Runtime *runtime, const flue_grid *lattice, Box window,
                       const flue_settings *settings) {
    Domain *domain = &gas->domain;
    TRY(gas_create_bare(gas, runtime, lattice, window, settings));

    FieldSet fields =
        FIELD_BITS(FIELD_VELOCITY, 3) | FIELD_BIT(FIELD_DENSITY) | FIELD_BIT(FIELD_PRESSURE);
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        fields |= lattice->side_heated[side] ? FIELD_BIT(FIELD_TEMPERATURE) : 0;
    }
    TRY(reserve_fields(gas, fields, settings));
    gas->needs_projection = start_wind(domain, settings) || domain->boundary.has_inflow;
    return FLUE_OK;
}

void gas_free(Gas *gas) {
    if (gas->domain.runtime) {
        projection_free(&gas->projection);
        transport_rows_free(&gas->transport, &gas->domain.runtime->memory);
        confinement_free(&gas->confinement, &gas->domain.runtime->memory);
        memory_release(&gas->domain.runtime->memory, gas->row_burnt);
        domain_free(&gas->domain);
    }
}

static flue_status reserve_rows(Gas *gas, int64_t more) {
    Domain *domain = &gas->domain;
    SolidRows *rows = &domain->solid_rows;
    TRY(solid_rows_reserve(rows, &domain->grid, rows->used + more, &domain->runtime->memory));
    return projection_reserve_solids(&gas->projection);
}

static void count_rows_for_motion(Gas *gas, const Objects *objects) {
    gas->row_budget = (RowBudget){.for_motion = rows_for_moving_obstacles(&gas->domain, objects),
                                  .audit_step = gas->steps};
}

flue_status gas_reserve_solid_rows(Gas *gas, const Objects *objects, int count) {
    count_rows_for_motion(gas, objects);
    return reserve_rows(gas, count + gas->row_budget.for_motion);
}

/* The budget for motion, without the obstacle that has this id. */
static int64_t rows_for_others(const Gas *gas, const Objects *objects, flue_id id) {
    const Object *old = object_with_id(objects, id);
    const bool is_counted = old && may_take_rows(old);
    return gas->row_budget.for_motion - (is_counted ? rows_for_obstacle(&gas->domain, old) : 0);
}

/* An audit finds the rows that obstacles have left, and the motions that have ended. It looks at
 * every object, so it comes only when the pool would otherwise grow, and a few times a step. */
static bool is_audit_due(const Gas *gas, const Objects *objects, const Object *obstacle) {
    const Domain *domain = &gas->domain;
    const RowBudget *budget = &gas->row_budget;
    const int64_t wanted = domain->solid_rows.used + rows_for_obstacle(domain, obstacle) +
                           rows_for_others(gas, objects, obstacle->id);
    return !solid_rows_have_room(&domain->solid_rows, &domain->grid, wanted) &&
           (budget->audit_step != gas->steps || budget->calls * AUDITS_PER_ROUND >= objects->count);
}

flue_status gas_reserve_obstacle(Gas *gas, const Objects *objects, const Object *obstacle) {
    Domain *domain = &gas->domain;
    TRY(box_tree_reserve(&domain->obstacle_tree, objects->count + 1, &domain->runtime->memory));
    gas->row_budget.calls = MIN(gas->row_budget.calls + 1, MAX_OBJECTS);
    if (is_audit_due(gas, objects, obstacle)) {
        solids_catch_up_now(domain, objects);
        count_rows_for_motion(gas, objects);
    }
    const int own_rows = rows_for_obstacle(domain, obstacle);
    const int64_t other_rows = rows_for_others(gas, objects, obstacle->id);
    TRY(reserve_rows(gas, own_rows + other_rows));
    gas->row_budget.for_motion = other_rows + (may_take_rows(obstacle) ? own_rows : 0);
    return FLUE_OK;
}

static flue_status reserve_all_obstacles(Gas *gas, const Objects *objects) {
    Domain *domain = &gas->domain;
    TRY(box_tree_reserve(&domain->obstacle_tree, objects->count, &domain->runtime->memory));
    int64_t count = 0;
    FOR_OBJECTS (object, objects) {
        count += can_be_obstacle(object) ? rows_for_obstacle(domain, object) : 0;
    }
    gas->row_budget.for_motion += rows_for_moving_obstacles(domain, objects);
    return reserve_rows(gas, count);
}

flue_status gas_reserve(Gas *gas, FieldSet fields, const flue_settings *settings,
                        const Objects *objects) {
    Domain *domain = &gas->domain;
    const bool gains_solids = !has_solids(domain) && complete_fields(fields, domain->grid.dim) &
                                                         FIELD_BIT(FIELD_SOLID_DISTANCE);
    if (gains_solids) {
        TRY(reserve_all_obstacles(gas, objects));
    }
    TRY(reserve_fields(gas, fields, settings));
    if (gains_solids) {
        solids_rebuild_now(domain, objects, grid_window(&domain->grid));
    }
    return FLUE_OK;
}

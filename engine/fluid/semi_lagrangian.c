/* Semi-Lagrangian advection (Stam, 1999), and MacCormack's correction of it with a limiter (Selle,
 * Fedkiw, Kim, Liu and Rossignac, 2008). */
#include "engine/fluid/semi_lagrangian.h"

#include "engine/core/numbers.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/traces.h"

typedef struct Advection {
    Domain *domain;
    const flue_settings *settings;
    Paths paths;
    float dt;
} Advection;

static AdvectArgs batch_args(const Advection *advection, FieldBatch batch, float *const values[]) {
    AdvectArgs args = {.count = batch.count};
    for (int k = 0; k < batch.count; k++) {
        args.field[k] = values[k];
        args.decay_factor[k] = decay_factor(advection->settings, batch.field[k], advection->dt);
    }
    return args;
}

/* Each of these two advects `values`, which stand for the fields of a batch with one stagger. This
 * one cannot work in place, so it replaces each pointer with a scratch array that has the result.
 */
static void advect_semi_lagrangian(const Advection *advection, FieldBatch batch, float *values[]) {
    Domain *domain = advection->domain;
    AdvectArgs args = batch_args(advection, batch, values);
    Stage stage = {.kernel = domain->runtime->kernels->advect, .name = "advect"};
    for (int k = 0; k < batch.count; k++) {
        stage.in.far[k] = values[k];
        values[k] = args.advected[k] = scratch_borrow(&domain->state, "advected field");
        stage.out[k] =
            (Output){.values = values[k], .halo = &domain->boundary.ghosts[batch.field[k]]};
    }
    const int stagger = field_table[batch.field[0]].stagger;
    add_trace_stage(domain, stage, args, stagger, &advection->paths.upstream, -advection->dt);
}

static void advect_maccormack(const Advection *advection, FieldBatch batch, float *const values[]) {
    Domain *domain = advection->domain;
    const Boundary *boundary = &domain->boundary;
    AdvectArgs args = batch_args(advection, batch, values);
    Stage predict = {.kernel = domain->runtime->kernels->predict, .name = "predict"};
    Stage correct = {.kernel = domain->runtime->kernels->correct, .name = "correct"};
    for (int k = 0; k < batch.count; k++) {
        const int field = batch.field[k];
        args.advected[k] = scratch_borrow(&domain->state, "MacCormack prediction");
        args.limits[k] = scratch_borrow(&domain->state, "MacCormack limits");
        predict.in.far[k] = values[k];
        correct.in.far[k] = args.advected[k];
        predict.out[k] =
            (Output){.values = args.advected[k], .halo = &boundary->predictor_ghosts[field]};
        correct.out[k] = (Output){.values = values[k], .halo = &boundary->ghosts[field]};
    }
    const int stagger = field_table[batch.field[0]].stagger;
    add_trace_stage(domain, predict, args, stagger, &advection->paths.upstream, -advection->dt);
    add_trace_stage(domain, correct, args, stagger, &advection->paths.downstream, advection->dt);
    for (int k = 0; k < batch.count; k++) {
        scratch_return(&domain->state, args.advected[k]);
        scratch_return(&domain->state, args.limits[k]);
    }
}

static void advect_scalars(const Advection *advection) {
    Domain *domain = advection->domain;
    for (FieldSet fields = present_fields(domain) & carried_fields(); fields;) {
        const FieldBatch batch = take_batch(&fields, MAX_BATCH);
        float *values[MAX_BATCH];
        for (int k = 0; k < batch.count; k++) {
            values[k] = field_array(domain, batch.field[k]);
        }
        if (advection->settings->advection == FLUE_ADVECTION_MACCORMACK) {
            advect_maccormack(advection, batch, values);
        } else {
            advect_semi_lagrangian(advection, batch, values);
            for (int k = 0; k < batch.count; k++) {
                scratch_keep_as(&domain->state, values[k], batch.field[k]);
            }
        }
    }
}

/* The traces may follow the old velocity, so it is replaced only when all components are done. */
static void advect_velocity(const Advection *advection, float pressure_weight) {
    Domain *domain = advection->domain;
    const int dim = domain->grid.dim;
    float *component[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        component[axis] = scratch_borrow(&domain->state, "new velocity");
    }
    for (int axis = 0; axis < dim; axis++) {
        const int field = FIELD_VELOCITY + axis;
        float *kicked = component[axis];
        const Output out = {.values = kicked,
                            .halo = &domain->boundary.upstream_velocity_ghosts[axis]};
        kick_before_advection(domain, axis, pressure_weight, out, false);

        const FieldBatch batch = {.count = 1, .field = {field}};
        if (advection->settings->advection == FLUE_ADVECTION_MACCORMACK) {
            advect_maccormack(advection, batch, &component[axis]);
        } else {
            advect_semi_lagrangian(advection, batch, &component[axis]);
            scratch_return(&domain->state, kicked);
        }
    }
    for (int axis = 0; axis < dim; axis++) {
        scratch_keep_as(&domain->state, component[axis], FIELD_VELOCITY + axis);
    }
}

void advect_along_traces(Domain *domain, const flue_settings *settings, float dt,
                         float pressure_weight) {
    const Advection advection = {.domain = domain,
                                 .settings = settings,
                                 .paths = find_paths(domain, settings, dt),
                                 .dt = dt};
    advect_scalars(&advection);
    advect_velocity(&advection, pressure_weight);
    return_paths(domain, &advection.paths);
}

int traced_scratch_count(int dim, FieldSet fields, const flue_settings *settings) {
    fields &= carried_fields();
    const int per_field = settings->advection == FLUE_ADVECTION_MACCORMACK ? 2 : 1;
    const int for_scalars = per_field * take_batch(&fields, MAX_BATCH).count;
    const int for_velocity = dim + per_field;
    const int for_finding_paths = path_finding_scratch_count(dim, settings);
    return paths_scratch_count(dim, settings) +
           MAX(MAX(for_scalars, for_velocity), for_finding_paths);
}

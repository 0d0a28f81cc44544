/* Semi-Lagrangian advection (Stam, 1999), and MacCormack's correction of it with a limiter (Selle,
 * Fedkiw, Kim, Liu and Rossignac, 2008). */
#include "engine/fluid/advection.h"

#include "engine/core/numbers.h"
#include "engine/fluid/traces.h"

/* conserve_density scales by no more than this, in case nearly all of the smoke was lost. */
#define LARGEST_RESCALE 1e6

typedef struct Advection {
    Domain *domain;
    const flue_settings *settings;
    Paths paths;
    float dt;
} Advection;

static float decay_factor(const Advection *advection, int field) {
    const float rate = setting_value(advection->settings, field_table[field].decay_rate);
    return (float)exp_negative((double)(rate * advection->dt));
}

static AdvectArgs batch_args(const Advection *advection, FieldBatch batch, float *const values[]) {
    AdvectArgs args = {.count = batch.count};
    for (int k = 0; k < batch.count; k++) {
        args.field[k] = values[k];
        args.decay_factor[k] = decay_factor(advection, batch.field[k]);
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

/* Scales all smoke alike, so that none appears where there was none. */
static void restore_smoke_total(const Domain *domain, double wanted) {
    const double found = sum_field(domain, FIELD_DENSITY);
    for (int field = 0; field < FIELD_COUNT && found > 0; field++) {
        const bool is_smoke = field == FIELD_DENSITY || field_table[field].is_premultiplied;
        if (is_smoke && has_field(domain, field)) {
            const BlendArgs args = {.out = field_array(domain, field),
                                    .a = field_array(domain, field),
                                    .a_weight = (float)MIN(wanted / found, LARGEST_RESCALE),
                                    .low = -VALUE_LIMIT,
                                    .high = VALUE_LIMIT};
            RUN(domain, blend, args, .box = grid_box(&domain->grid),
                .out = {field_output(domain, field)});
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
        const KickArgs args = {.out = kicked,
                               .velocity = field_array(domain, field),
                               .pressure = field_array(domain, FIELD_PRESSURE),
                               .pressure_weight = pressure_weight,
                               .axis = axis,
                               .solids = domain_solids(domain)};
        RUN(domain, kick, args, .box = field_nodes(domain, field), .reach = 1,
            .cut_distance = CUT_DISTANCE,
            .out = {{.values = kicked, .halo = &domain->boundary.upstream_velocity_ghosts[axis]}});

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

void advect(Domain *domain, const flue_settings *settings, float dt, float pressure_weight) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    const Advection advection = {.domain = domain,
                                 .settings = settings,
                                 .paths = find_paths(domain, settings, dt),
                                 .dt = dt};
    const double smoke = settings->conserve_density ? sum_field(domain, FIELD_DENSITY) : 0;
    advect_scalars(&advection);
    if (settings->conserve_density) {
        restore_smoke_total(domain, smoke * (double)decay_factor(&advection, FIELD_DENSITY));
    }
    advect_velocity(&advection, pressure_weight);
    return_paths(domain, &advection.paths);
}

int advection_scratch_count(int dim, FieldSet fields, const flue_settings *settings) {
    fields &= carried_fields();
    const int per_field = settings->advection == FLUE_ADVECTION_MACCORMACK ? 2 : 1;
    const int for_scalars = per_field * take_batch(&fields, MAX_BATCH).count;
    const int for_velocity = dim + per_field;
    const int for_finding_paths = path_finding_scratch_count(dim, settings);
    return paths_scratch_count(dim, settings) +
           MAX(MAX(for_scalars, for_velocity), for_finding_paths);
}

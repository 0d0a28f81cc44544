/* Smoke is advected as if it went on under the surface. A surface that falls then uncovers smoke,
 * and one that rises does not thin it out. Heat and fuel are not treated so: what a liquid covers
 * of them is lost. */
#include "engine/fluid/wetting.h"

#include "engine/core/numbers.h"
#include "kernels/liquid/kernels.h"

/* 1/s, for each unit of a cell's volume that spray fills. One particle in a cell then puts out a
 * flame in about a twentieth of a second. */
#define SPRAY_QUENCH_RATE 200.0f

/* The smoke in the air is scaled by no more than this. When a liquid swallows most of it, as in a
 * bubble that collapses, it is lost, and does not turn up in a distant haze. */
#define LARGEST_GAIN 1.25

#define SMOKE_FIELDS (FIELD_BIT(FIELD_DENSITY) | FIELD_BITS(FIELD_COLOR, 3))

static void soak_once(const Domain *domain, const float *in, Output out) {
    const SoakArgs args = {.in = in,
                           .level = field_array(domain, FIELD_LIQUID_DISTANCE),
                           .out = out.values,
                           .solids = domain_solids(domain)};
    RUN(domain, liquid->soak, args, .box = grid_box(&domain->grid), .reach = 1,
        .cut_distance = CUT_DISTANCE, .out = {out});
}

/* Continues a field at centres two cells into the liquids. It borrows one scratch array. */
static void soak_field(Domain *domain, int field) {
    float *first_layer = scratch_borrow(&domain->state, "field soaked by one cell");
    soak_once(domain, field_array(domain, field), (Output){.values = first_layer});
    soak_once(domain, first_layer, field_output(domain, field));
    scratch_return(&domain->state, first_layer);
}

static void quench_fields(const Domain *domain, FieldSet fields, float spray_loss) {
    if (!is_beside_liquids(present_fields(domain))) {
        return;
    }
    for (fields &= present_fields(domain); fields;) {
        const FieldBatch batch = take_batch(&fields, MAX_BATCH);
        QuenchArgs args = {.count = batch.count,
                           .level = field_array(domain, FIELD_LIQUID_DISTANCE),
                           .fraction = field_array(domain, FIELD_LIQUID),
                           .spray_loss = spray_loss};
        Stage stage = {.kernel = domain->runtime->kernels->liquid->quench,
                       .name = "quench",
                       ON_DOMAIN(domain),
                       .box = grid_box(&domain->grid)};
        for (int k = 0; k < batch.count; k++) {
            args.field[k] = field_array(domain, batch.field[k]);
            stage.out[k] = field_output(domain, batch.field[k]);
        }
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    }
}

void quench_fire(const Domain *domain, float dt) {
    /* In the physical model, the swelling is as yet the volume of the fuel that has come in. */
    const FieldSet vapor = has_field(domain, FIELD_PRODUCTS) ? FIELD_BIT(FIELD_SWELLING) : 0;
    quench_fields(domain, FIELD_BIT(FIELD_TEMPERATURE) | FIELD_BIT(FIELD_FUEL) | vapor,
                  SPRAY_QUENCH_RATE * dt);
}

void empty_wet_cells(const Domain *domain) {
    quench_fields(domain, carried_fields() | FIELD_BIT(FIELD_FLAME), 0);
}

double soak_smoke(Domain *domain) {
    if (!is_beside_liquids(present_fields(domain))) {
        return 0;
    }
    const double before = sum_field(domain, FIELD_DENSITY);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (present_fields(domain) & SMOKE_FIELDS & FIELD_BIT(field)) {
            soak_field(domain, field);
        }
    }
    return sum_field(domain, FIELD_DENSITY) - before;
}

void wring_out_smoke(Domain *domain, double soaked) {
    if (!is_beside_liquids(present_fields(domain))) {
        return;
    }
    const double wanted = sum_field(domain, FIELD_DENSITY) - soaked;
    empty_wet_cells(domain);
    Totals totals = {.fields = FIELD_BIT(FIELD_DENSITY)};
    totals.wanted[FIELD_DENSITY] = LARGEST_GAIN * sum_field(domain, FIELD_DENSITY);
    totals.wanted[FIELD_DENSITY] = MIN(totals.wanted[FIELD_DENSITY], wanted);
    restore_totals(domain, NULL, NULL, &totals);
}

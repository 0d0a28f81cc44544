#include "engine/fluid/confinement.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/forces/masks.h"

/* The ceiling over the reference. A steady fire has up to four times the energy that it gained
 * unaided, and must not be held back. A flow with no source gets little more than it was given. */
#define HEADROOM_WHILE_DRIVEN 10.0
#define HEADROOM 1.5

/* A gain counts once it is this much of the energy, which the solver's errors never are. */
#define LEAST_UNAIDED_SHARE 0.2

/* Confinement has its full strength up to this fraction of the ceiling. */
#define START_OF_FADE 0.75

flue_status confinement_create(Confinement *confinement, const Domain *domain) {
    TRY(runtime_get_rows(domain->runtime, &domain->grid, &confinement->row_energy));
    return runtime_get_rows(domain->runtime, &domain->grid, &confinement->row_work);
}

void confinement_free(Confinement *confinement, Memory *memory) {
    memory_release(memory, confinement->row_energy);
    memory_release(memory, confinement->row_work);
}

/* The fraction of its strength that the budget allows. */
static float allowed_fraction(const Confinement *confinement) {
    if (confinement->ceiling == 0) {
        return 1;
    }
    const double room = 1 - confinement->energy / confinement->ceiling;
    return (float)CLAMP(room / (1 - START_OF_FADE), 0, 1);
}

void find_confinement_force(const Confinement *confinement, Domain *domain,
                            const flue_settings *settings, float dt, const Output force[3]) {
    const Box cells = grid_box(&domain->grid);
    VorticityArgs args = {
        .magnitude = scratch_borrow(&domain->state, "vorticity's magnitude"),
        .strength = settings->confinement * dt * allowed_fraction(confinement),
        .row_energy = confinement->row_energy,
        .row_work = confinement->row_work,
        .mask = force_mask(domain, settings->confinement_mask, settings->confinement_mask_level),
        .solids = domain_solids(domain)};
    for (int axis = 0; axis < 3; axis++) {
        args.velocity[axis] = field_array(domain, FIELD_VELOCITY + axis);
        args.vector[axis] = force[axis].values;
    }
    RUN(domain, curl, args, .box = cells, .reach = 1,
        .in.near = {args.velocity[0], args.velocity[1], args.velocity[2]},
        .side_output = row_results(&domain->grid, args.row_energy),
        .out = {{.values = args.magnitude, .halo = &domain->boundary.zero_gradient}});
    RUN(domain, confine, args, .box = cells, .reach = 1,
        .in.near = {args.magnitude, args.velocity[slab_axis(&domain->grid)]},
        .cut_distance = CUT_DISTANCE, .side_output = row_results(&domain->grid, args.row_work),
        .out = {force[0], force[1], force[2]});
    scratch_return(&domain->state, args.magnitude);
}

void update_confinement_budget(Confinement *confinement, const Domain *domain,
                               const flue_settings *settings, bool is_driven) {
    if (settings->confinement == 0) {
        *confinement =
            (Confinement){.row_energy = confinement->row_energy, .row_work = confinement->row_work};
        return;
    }
    const Box cells = grid_box(&domain->grid);
    const double before_force = rows_sum(&domain->grid, cells, confinement->row_energy);
    const double work = rows_sum(&domain->grid, cells, confinement->row_work);
    const double gain = before_force - confinement->energy;
    confinement->unaided = MAX(confinement->unaided + gain, 0);
    if (gain > 0 && confinement->unaided >= LEAST_UNAIDED_SHARE * before_force) {
        confinement->reference = MAX(confinement->reference, before_force);
    }
    confinement->energy = MAX(before_force + work, 0);

    /* When the sources stop, the ceiling follows the energy down, so that nothing changes at once.
     */
    const double headroom = is_driven ? HEADROOM_WHILE_DRIVEN : HEADROOM;
    confinement->ceiling = MAX(headroom * confinement->reference,
                               MIN(confinement->ceiling, confinement->energy / START_OF_FADE));
}

/* A Maxwell liquid: the stress is 2 G e, and the strain e fades at the rate of relaxation. So it is
 * a springy solid over shorter times, and over longer ones it flows with a viscosity of
 * G / relaxation. kernels/flip/elasticity.c has the formulas. */
#include "engine/flip/elasticity.h"

#include "engine/core/numbers.h"
#include "engine/flip/transfers.h"
#include "engine/liquid/bins.h"

/* Any step is stable, but a longer one damps a wobble more. So a shear wave crosses at most this
 * many cells in a step, unless that would be shorter than any wobble that can be seen needs. */
#define LONGEST_SHEAR_STEP 1.0
#define SHORTEST_STEP 1e-3 /* s */

static double fastest_shear_wave(const Liquids *liquids) {
    double square = 0;
    for (int number = 0; number < liquids->count; number++) {
        const flue_liquid *liquid = &liquids->material[number];
        square = MAX(square, (double)liquid->elasticity / (double)liquid->density);
    }
    return sqrt(square);
}

bool is_any_elastic(const Liquids *liquids) {
    return fastest_shear_wave(liquids) > 0;
}

double longest_elastic_step(const Liquids *liquids) {
    const double speed = fastest_shear_wave(liquids);
    const double furthest = LONGEST_SHEAR_STEP * (double)liquids->domain->cell_size;
    return speed > 0 ? MAX(furthest / speed, SHORTEST_STEP) : HUGE_VAL;
}

void add_elastic_force(const Substep *step, ElasticForceArgs force, const float *volume,
                       Box nodes) {
    Domain *domain = step->domain;
    const Halo zero = halo_zero(domain->grid.cells);
    const Box cells = box_intersection(nodes, grid_box(&domain->grid));
    const Materials materials = materials_of(step);
    Splat strain = {.stagger = CENTERS,
                    .sum = scratch_borrow(&domain->state, "elastic stress"),
                    .weight = scratch_borrow(&domain->state, "weight of particles")};
    const StiffenArgs stiffening = {.stress = strain.sum,
                                    .weight = strain.weight,
                                    .volume = volume,
                                    .modulus = borrow_property(step, materials.modulus)};
    force.stress = strain.sum;
    for (force.axis = 0; force.axis < domain->grid.dim; force.axis++) {
        for (force.other = 0; force.other <= force.axis; force.other++) {
            const int entry = PARTICLE_STRAIN + tensor_entry(force.axis, force.other);
            strain.value = step->liquids->particles.array[entry];
            splat_particles(step->liquids, &strain, 1, cells);
            RUN(domain, flip->stiffen, stiffening, .box = cells,
                .out = {{.values = strain.sum, .halo = &zero}});
            RUN(domain, flip->elastic_force, force, .box = nodes, .reach = 1,
                .cut_distance = CUT_DISTANCE);
        }
    }
    domain_finish(domain);
    scratch_return(&domain->state, stiffening.modulus.values);
    scratch_return(&domain->state, strain.weight);
    scratch_return(&domain->state, strain.sum);
}

/* Borrows the derivatives, and finishes the chain. */
static void find_derivatives(const Substep *step, StrainArgs *strain) {
    Domain *domain = step->domain;
    const Halo zero = halo_zero(domain->grid.cells);
    const Supports supports = supports_of(domain);
    ShearRateArgs args = {.supports = &supports,
                          .level_set = field_array(domain, FIELD_LIQUID_DISTANCE),
                          .is_liquid = scratch_borrow(&domain->state, "liquid cells")};
    strain->is_liquid = args.is_liquid;
    for (args.axis = 0; args.axis < domain->grid.dim; args.axis++) {
        fill_ghosts(domain, liquid_velocity_field(step->liquids) + args.axis,
                    free_faces_of(step, args.axis));
        args.velocity = grid_velocity(step, args.axis).values;
        for (int along = 0; along < domain->grid.dim; along++) {
            args.derivative[along] = scratch_borrow(&domain->state, "derivative of velocity");
            strain->derivative[args.axis][along] = args.derivative[along];
        }
        RUN(domain, flip->shear_rate, args, .box = cells_near_liquid(step->liquids, 1), .reach = 1,
            .cut_distance = CUT_DISTANCE,
            .out = {{.values = args.is_liquid, .halo = &zero},
                    {.values = args.derivative[0], .halo = &zero},
                    {.values = args.derivative[1], .halo = &zero},
                    {.values = args.derivative[2], .halo = &zero}});
    }
    domain_finish(domain);
}

void advance_strain(const Substep *step) {
    const Liquids *liquids = step->liquids;
    if (!is_any_elastic(liquids)) {
        return;
    }
    const Materials materials = materials_of(step);
    StrainArgs args = {.sampling = sampling_of(step, (float *[3]){NULL}),
                       .dt_over_h = step->dt / step->domain->cell_size,
                       .kept = liquid_property(liquids, materials.kept),
                       .gained = liquid_property(liquids, materials.gained)};
    for (int entry = 0; entry < COUNT_OF(args.strain); entry++) {
        args.strain[entry] = liquids->particles.array[PARTICLE_STRAIN + entry];
    }
    find_derivatives(step, &args);
    run_on_particles(step, step->domain->runtime->kernels->flip->strain_particles, &args);
    scratch_return(&step->domain->state, args.is_liquid);
    for (int entry = 0; entry < 9; entry++) {
        scratch_return(&step->domain->state, args.derivative[entry / 3][entry % 3]);
    }
}

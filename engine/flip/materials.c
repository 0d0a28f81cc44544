#include "engine/flip/materials.h"

#include "engine/core/numbers.h"
#include "engine/flip/densities.h"

/* The most of viscosity dt / h^2. Beyond it, single precision loses a face's mass beside its
 * stiffness. A liquid this thick already moves as a solid over hundreds of cells. */
#define MOST_STIFFNESS 1e6

/* Elastic stress is taken at the step's end, so the strain that the step adds acts as viscosity. */
Materials materials_of(const Substep *step) {
    const Liquids *liquids = step->liquids;
    const double dt = (double)step->dt;
    const double h = (double)step->domain->cell_size;
    Materials materials = {0};
    for (int k = 0; k < liquids->count; k++) {
        const flue_liquid *liquid = &liquids->material[k];
        const double density = (double)relative_density(step, k);
        const double squared_speed = (double)liquid->elasticity / (double)liquid->density;
        const double squared_cfl = MIN(squared_speed * dt * dt / (h * h), MOST_STIFFNESS);
        if (liquid->elasticity > 0) {
            materials.kept[k] = (float)exp_negative((double)liquid->relaxation * dt);
            materials.gained[k] = mean_decay_factor(liquid->relaxation, step->dt);
        }
        const double stiffness = MIN((double)liquid->viscosity * dt / (h * h), MOST_STIFFNESS) +
                                 squared_cfl * (double)materials.gained[k];
        materials.density[k] = (float)density;
        materials.viscosity[k] = (float)(density * stiffness);
        materials.modulus[k] = (float)(2 * density * squared_cfl * h / dt) * materials.kept[k];
        materials.stiffest = MAX(materials.stiffest, (float)stiffness);
    }
    return materials;
}

CellProperty borrow_property(const Substep *step, const float value[FLUE_MAX_LIQUIDS]) {
    CellProperty property = {.uniform = value[0]};
    if (step->liquids->count > 1) {
        property.values = scratch_borrow(&step->domain->state, "property of the liquids");
        mix_property(step->liquids, value, CENTERS, property.values);
    }
    return property;
}

LiquidProperty liquid_property(const Liquids *liquids, const float value[FLUE_MAX_LIQUIDS]) {
    LiquidProperty property = {.count = liquids->count};
    for (int k = 0; k < liquids->count; k++) {
        property.value[k] = value[k];
        if (value[k] != value[0]) {
            property.liquid = liquids->particles.array[PARTICLE_LIQUID];
        }
    }
    return property;
}

/* A liquid is wholly thick if its stress crosses a cell in the time that it takes to fall through
 * one. */
LiquidProperty thickness_of(const Liquids *liquids) {
    const float time = cell_fall_time(liquids);
    const float h = liquids->domain->cell_size;
    float thickness[FLUE_MAX_LIQUIDS] = {0};
    for (int k = 0; k < liquids->count; k++) {
        const flue_liquid *liquid = &liquids->material[k];
        const float springiness = liquid->elasticity / liquid->density * time *
                                  mean_decay_factor(liquid->relaxation, time);
        thickness[k] = MIN((liquid->viscosity + springiness) * time / (h * h), 1.0f);
    }
    return liquid_property(liquids, thickness);
}

Supports supports_of(const Domain *domain) {
    Supports supports = {.solids = domain_solids(domain)};
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        supports.cells[axis] = domain->grid.cells[axis];
        supports.is_closed[axis][up] = side_is_wall(domain->boundary.kind[side]);
        supports.is_no_slip[axis][up] = domain->boundary.kind[side] == FLUE_BOUNDARY_WALL;
        for (int along = 0; along < domain->grid.dim; along++) {
            supports.side_velocity[axis][up][along] = domain->lattice.side_velocity[side][along];
        }
    }
    return supports;
}

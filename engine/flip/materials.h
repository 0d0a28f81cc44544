/* What the stages for viscosity and elasticity know of the liquids, and of what holds them. */
#ifndef ENGINE_FLIP_MATERIALS_H
#define ENGINE_FLIP_MATERIALS_H

#include "engine/flip/substep.h"

/* Each liquid's properties over one step, in the units of kernels/flip/stress.h. */
typedef struct Materials {
    float density[FLUE_MAX_LIQUIDS];
    float viscosity[FLUE_MAX_LIQUIDS]; /* with the stiffness that its elasticity adds */
    float modulus[FLUE_MAX_LIQUIDS];   /* m/s that a unit of old strain gives a unit of density */
    float kept[FLUE_MAX_LIQUIDS], gained[FLUE_MAX_LIQUIDS]; /* as in StrainArgs */
    float stiffest;                                         /* the most viscosity over density */
} Materials;

Materials materials_of(const Substep *step);

/* With several liquids it borrows the property's values, which the caller returns. */
CellProperty borrow_property(const Substep *step, const float value[FLUE_MAX_LIQUIDS]);

LiquidProperty liquid_property(const Liquids *liquids, const float value[FLUE_MAX_LIQUIDS]);

/* As in Sampling. */
LiquidProperty thickness_of(const Liquids *liquids);

Supports supports_of(const Domain *domain);

#endif

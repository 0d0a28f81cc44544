/* Vorticity confinement, and the budget of energy that keeps it from running away.
 *
 * Confinement does work on every vortex, and not only on those that the grid damps. Left alone it
 * feeds large vortices, which lose almost nothing, for ever. So the kinetic energy has a ceiling,
 * which only the flow's real sources can raise. Confinement fades out as the energy nears it, and
 * then gives back no more than the flow loses. */
#ifndef ENGINE_FLUID_CONFINEMENT_H
#define ENGINE_FLUID_CONFINEMENT_H

#include "engine/domain/domain.h"

/* The energies are sums of u^2 / 2 over the faces. All are zero before the first substep. */
typedef struct Confinement {
    double energy;    /* that the latest substep had, with what confinement added to it */
    double unaided;   /* the net gain without confinement's work, since that was last zero */
    double reference; /* the most that the flow has had while it was gaining unaided */
    double ceiling;
    float *row_energy, *row_work; /* of the substep that is under way */
} Confinement;

flue_status confinement_create(Confinement *confinement, const Domain *domain);
void confinement_free(Confinement *confinement, Memory *memory);

/* Writes the velocity that confinement adds in dt to the three outputs, at cell centres. */
void find_confinement_force(const Confinement *confinement, Domain *domain,
                            const flue_settings *settings, float dt, const Output force[3]);

/* Brings the budget up to date at the end of a substep, when the chain has finished.
 * `is_driven` says that something keeps feeding the flow. */
void update_confinement_budget(Confinement *confinement, const Domain *domain,
                               const flue_settings *settings, bool is_driven);

#endif

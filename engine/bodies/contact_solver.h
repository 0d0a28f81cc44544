/* Sequential impulses (Catto, 2005) for the contacts of balls, which do not spin.
 *
 * A substep makes three passes: a warm start, a solve with Baumgarte stabilisation, and a
 * relaxation without it. The last takes away the velocity that pushed overlaps apart, but keeps the
 * distance that it moved them, so a ball forced into a pile cannot blow it up.
 *
 * Each of the three changes both balls of a contact, so runs that may share a ball must not be
 * solved at the same time. */
#ifndef ENGINE_BODIES_CONTACT_SOLVER_H
#define ENGINE_BODIES_CONTACT_SOLVER_H

#include "engine/bodies/contacts.h"

/* Applies the impulses that the contacts start with. */
void warm_start_contacts(const Contacts *contacts, ContactRun run, float dt);

/* One Gauss-Seidel sweep, which also pushes overlapping balls apart. */
void solve_contacts(const Contacts *contacts, ContactRun run, float dt);

/* One more sweep, which changes velocities but not where the balls end the substep. */
void relax_contacts(const Contacts *contacts, ContactRun run, float dt);

/* Keeps the impulses of resting contacts for the next substep. All layers can do this at once. */
void store_warm_starts(const Contacts *contacts, int layer);

#endif

/* The solids beyond a rank's slab.
 *
 * Each rank builds the solids of its own slab. They change far less often than they are read, so
 * stages do not fetch them. Instead every rank keeps those within Domain.solid_halo slices of its
 * slab up to date: both distances, and the rows that own a slot. The small arrays that have an
 * entry for each row are whole on every rank. In one process these functions do nothing. */
#ifndef ENGINE_DOMAIN_SOLID_HALO_H
#define ENGINE_DOMAIN_SOLID_HALO_H

#include "engine/domain/domain.h"

/* Slices. It is enough for every stage but advection and the refill behind an obstacle. */
enum { LEAST_SOLID_HALO = 3 };

/* Call it before adding stages that read the solids this many slices away. */
void deepen_solid_halo(Domain *domain, int reach);

/* Each finishes the chain, and brings the halo up to date after changes in these boxes. */
void fetch_solid_distances(const Domain *domain, const BoxList *changed);
void fetch_solid_rows(const Domain *domain, const BoxList *changed);

/* The same for an array with an entry for each row, which every rank gets whole. */
void gather_solid_entries(const Domain *domain, const BoxList *changed, void *rows,
                          size_t entry_size);

#endif

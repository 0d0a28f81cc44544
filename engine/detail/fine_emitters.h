/* Emitters on the fine grid. `objects` has the fine lattice's cell size. */
#ifndef ENGINE_DETAIL_FINE_EMITTERS_H
#define ENGINE_DETAIL_FINE_EMITTERS_H

#include "engine/detail/blocks.h"
#include "engine/objects/emitters.h"

/* Marks fields as occupied in a box of the fine lattice. Smoke brings its colour. */
void occupy_cells(const Detail *detail, Box cells, FieldSet fields);

/* Makes the blocks that emitters pass the wanted ones. False if there are none. */
bool mark_trails(const Detail *detail, const Objects *objects);

/* Their blocks must have been marked. */
void emit_fine(const Detail *detail, const Objects *objects, const EmissionSpan *span);

#endif

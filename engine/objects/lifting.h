/* Moves the stamp of a thin shape out of the solids that it lies on. Lengths are in cells, and the
 * solids must not be stale. On slabs, all ranks must call lifted_off_solids together. */
#ifndef ENGINE_OBJECTS_LIFTING_H
#define ENGINE_OBJECTS_LIFTING_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* A shape that is thinner than a cell is stamped as a thicker one, with an `edge` beyond that. This
 * moves the thick shape away from the nearest solid, until its stamp goes no further in than the
 * true shape does, or until it would meet another. It then covers cells of air, and none behind a
 * thin wall. */
Shape lifted_off_solids(const Domain *domain, const Objects *objects, const Shape *shape,
                        Shape thick, float edge);

/* Trims a plate that the above has lifted, so that it reaches no further from the solid than it did
 * before. Any other shape is returned as it is. */
Shape trimmed_after_lift(const Shape *shape, Shape lifted, int dim);

#endif

/* The layer of air round a shape, in which a surface emits. Lengths are in cells. */
#ifndef ENGINE_OBJECTS_LAYERS_H
#define ENGINE_OBJECTS_LAYERS_H

#include "engine/objects/objects.h"
#include "kernels/kernels.h"

static inline bool emits_from_surface(const flue_emitter *emitter) {
    return emitter->emit_from == FLUE_EMIT_FROM_SURFACE || emitter->collide;
}

/* How far outside its shape an emitter acts. It is 0 for one that emits from its volume. */
float layer_thickness(const Objects *objects, const Object *object);

/* Half of the least width of the region that an emitter acts on. */
float emitter_inradius(const Objects *objects, const Object *object);

/* The area of a shape's surface, or in 2D the length of its outline. */
double shape_area(const Shape *shape, int dim);

/* The volume that a surface's rates count. It does not depend on the size of a cell. */
double layer_volume(const Objects *objects, const Object *object, const Shape *shape);

/* The stamp for held values, which are in full at the surface. */
Stamp layer_for_holding(const Shape *shape, float thickness, float softness);

/* The stamp for amounts. Its edges are wide enough that it glides over the grid without steps. */
Stamp layer_for_adding(const Shape *shape, float thickness, float softness);

/* The thinnest stamp for amounts that gives a flat side the same wherever it lies in the cells. */
Stamp layer_for_outflow(const Shape *shape);

#endif

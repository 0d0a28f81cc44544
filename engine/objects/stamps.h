/* What emitters.c and jets.c share: where and when an emitter is stamped, and the stamps' weights.
 */
#ifndef ENGINE_OBJECTS_STAMPS_H
#define ENGINE_OBJECTS_STAMPS_H

#include "engine/objects/emitters.h"

/* The fields of a batch must have one stagger. The colours follow the density, which comes first in
 * its batch because it is the first carried field. */
void stamp_fields(const Domain *domain, Stamp stamp, const Emission *emission, FieldBatch batch);

void apply_stamp(const Domain *domain, Stamp stamp, const Emission *emission);

/* Applies an emission's held values where an emitter acts, when it has this shape. */
void hold_in_emitter(const Domain *domain, const Objects *objects, const Object *object,
                     const Shape *shape, const Emission *emission);

/* The sum of a stamp's weights in the grid's cells, outside solids, with an emission's noise. */
double weigh_in_air(const Domain *domain, const Stamp *stamp, const Emission *emission);

/* The sum of a layer's weights, with those in solids and beyond the lattice, which give nothing. */
double weigh_layer(const Domain *domain, const Stamp *stamp);

/* The sum of a stamp's weights outside solids. What spills out of the lattice only because the
 * stamp is wider than the true shape is left out too, so that a shape inside the lattice loses none
 * of its output. */
double weigh_stamp(const Domain *domain, const Stamp *stamp, const Shape *shape);

/* The stamp that spreads an amount through a shape. It is at least two cells across and has an edge
 * one cell wide, so it glides over the grid without steps. */
Stamp volume_for_adding(const Domain *domain, const Objects *objects, const Shape *shape,
                        float softness);

/* The stamps that an emitter takes in a span of time. */
typedef struct Passage {
    double from, seconds; /* for which it is on */
    int stamps;           /* 0 if it is off */
} Passage;

/* An emitter's times are floats, so one that starts exactly on a frame may seem to start a rounding
 * error earlier. That error is 1e-7 of the time, and never much of a span. */
double time_rounding(double time, double span);

/* There are enough stamps that each lies within half of the emitter's inradius of the last. One
 * that collides needs only one, since it takes the air round it along. */
Passage passage_between(const Objects *objects, const Object *object, double from, double to);

double stamp_time(const Passage *passage, int stamp);

/* One that collides emits round its solid, which is already where the substep ends. */
Shape stamp_shape(const Objects *objects, const Object *object, const Passage *passage, int stamp);

/* An emission with the emitter's colour and its noise at this time, and nothing to give yet. */
Emission emission_at(const Domain *domain, const flue_emitter *emitter, double time);

#endif

/* The forms that a deforming shape takes at the ends of frames, and what is derived from two of
 * them. Lengths are in metres along the object's own axes. */
#ifndef ENGINE_OBJECTS_FORMS_H
#define ENGINE_OBJECTS_FORMS_H

#include "engine/core/memory.h"
#include "kernels/morph.h"

#include <stddef.h>

typedef struct Form {
    flue_shape shape;  /* its centre is from the object's pose; it has no rotation or spin */
    int32_t *sweepers; /* room for those of its Morph, if it has velocities */
    double volume;     /* m^dim, of a field */

    /* On the way here from the form before. */
    float change;    /* how far the surface has moved at most, going by the shapes alone */
    float top_speed; /* m/s, of the velocities near the surface */
} Form;

/* The number of sweepers that a form with velocities needs room for. */
size_t sweeper_count(const flue_shape *shape, int dim);

/* Sets a form's volume, change and top speed. */
void measure_form(Form *form, const Form *before, int dim);

/* No point of its surface goes further on the way to it, if that takes this long. */
float form_travel(const Form *form, double seconds);

/* The box round two forms. */
flue_shape box_round_forms(const Form *a, const Form *b, int dim);

/* The way from one field to another. It fills in the second one's sweepers. */
Morph morph_between(const Form *from, const Form *to, int dim, float cell_size, float seconds);

/* How many samples along each axis hold a morph as finely as its fields do, in a box this large. */
void morph_sample_counts(const Morph *morph, const float extent[3], int32_t counts[3]);

/* Fills the samples of a field that is centred on the morph's box, with its shape at a fraction. */
void sample_morph(const Morph *morph, float fraction, const flue_shape *field, float *samples);

void form_free(Form *form, Memory *memory);

#endif

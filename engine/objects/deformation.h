/* A shape that changes its form during a frame, as flue_deform asks.
 *
 * The call may not disturb the latest substep, from which the solids can still be rebuilt, and a
 * step may not allocate or free. So there are three forms. The call replaces `next`, and the first
 * substep of the frame moves each of them on by one place.
 *
 * The functions take the `shape` of the object or of the source that deforms. That is always the
 * form `to`, with the owner's spin, and it owns that form's samples. */
#ifndef ENGINE_OBJECTS_DEFORMATION_H
#define ENGINE_OBJECTS_DEFORMATION_H

#include "engine/objects/forms.h"
#include "engine/objects/shapes.h"

typedef struct Forms {
    Form from, to; /* of the latest frame that deformed */
    Form next;     /* of the coming frame, or an old one that waits to be freed */
    float seconds; /* from the first to the second */

    /* Between two fields. */
    Morph morph;
    flue_shape box; /* round both */
} Forms;

/* All zeros for a shape that has never deformed. */
typedef struct Deformation {
    Forms *forms;
    bool has_next; /* for the coming frame */
    bool is_due;   /* from then until that frame ends */

    /* Of the way from one form to the other, at the start of the latest substep and at its end. */
    float previous_fraction, fraction;
} Deformation;

/* Whether the form changed in the latest substep. */
static inline bool is_deformed(const Deformation *deformation) {
    return deformation->previous_fraction < deformation->fraction;
}

/* Derives the morph, once `from`, `to` and `seconds` are set. */
void link_forms(Forms *forms, int dim, float cell_size);

/* Moves it on by dt, in a frame that has `frame_left` seconds to go. */
void deformation_advance(Deformation *deformation, flue_shape *shape, int dim, float cell_size,
                         double dt, double frame_left);

/* The fraction at a part of the way through the latest substep, from 0 to 1. */
float fraction_within(const Deformation *deformation, double part);

/* The middle of the shape at a fraction, in metres from its pose along its own axes. */
const float *deformed_middle(const Deformation *deformation, float fraction, float middle[3]);

/* The form at a fraction, with its centre from the pose. A field's samples are those of `to`. */
flue_shape form_at(const Deformation *deformation, float fraction);

/* As place_shape, for the form at a fraction. */
Shape place_deformed(const Deformation *deformation, const flue_shape *shape, float fraction,
                     const Pose *pose, double time, int dim, float cell_size);

/* The same for a rigid shape that holds every form from now until the end of the frame. */
Shape place_hull(const Deformation *deformation, const flue_shape *shape, const Pose *pose,
                 double time, int dim, float cell_size);

/* The top speed of its surface in m/s, in a frame that has `frame_left` seconds to go. */
float deformation_speed(const Deformation *deformation, double frame_left);

/* No point of its surface went further in the latest substep, in metres. */
float deformation_travel(const Deformation *deformation);

/* Leaves the samples of `to` for the shape's owner to free. */
void deformation_free(Deformation *deformation, Memory *memory);

#endif

#include "engine/objects/deformation.h"

#include "engine/core/numbers.h"

#include <string.h>

void link_forms(Forms *forms, int dim, float cell_size) {
    if (forms->to.shape.samples) {
        forms->box = box_round_forms(&forms->from, &forms->to, dim);
        forms->morph = morph_between(&forms->from, &forms->to, dim, cell_size, forms->seconds);
    }
}

static void begin_next_form(Forms *forms, flue_shape *shape, double seconds) {
    const Form spent = forms->from;
    forms->from = forms->to;
    forms->to = forms->next;
    forms->next = spent;
    forms->seconds = (float)seconds;

    flue_shape formed = forms->to.shape;
    formed.velocities = NULL;
    memcpy(formed.center, shape->center, sizeof formed.center);
    memcpy(formed.rotation, shape->rotation, sizeof formed.rotation);
    memcpy(formed.spin, shape->spin, sizeof formed.spin);
    *shape = formed;
}

void deformation_advance(Deformation *deformation, flue_shape *shape, int dim, float cell_size,
                         double dt, double frame_left) {
    if (deformation->has_next) {
        begin_next_form(deformation->forms, shape, frame_left);
        link_forms(deformation->forms, dim, cell_size);
        deformation->has_next = false;
        deformation->fraction = 0;
    }
    deformation->previous_fraction = deformation->fraction;
    if (deformation->is_due) {
        const double left = 1 - (double)deformation->fraction;
        deformation->is_due = dt < frame_left;
        deformation->fraction = deformation->is_due ? (float)(1 - left * (1 - dt / frame_left)) : 1;
    }
}

/* Exactly `to` for a fraction of 1. */
static float between(float from, float to, float fraction) {
    return fraction < 1 ? from + fraction * (to - from) : to;
}

float fraction_within(const Deformation *deformation, double part) {
    return between(deformation->previous_fraction, deformation->fraction, (float)MAX(part, 0));
}

const float *deformed_middle(const Deformation *deformation, float fraction, float middle[3]) {
    const Forms *forms = deformation->forms;
    const bool is_morph = forms && forms->to.shape.samples && fraction > 0 && fraction < 1;
    for (int axis = 0; axis < 3; axis++) {
        if (is_morph) {
            middle[axis] = forms->box.center[axis];
        } else {
            middle[axis] = forms ? between(forms->from.shape.center[axis],
                                           forms->to.shape.center[axis], fraction)
                                 : 0;
        }
    }
    return middle;
}

flue_shape form_at(const Deformation *deformation, float fraction) {
    const Forms *forms = deformation->forms;
    const flue_shape *from = &forms->from.shape;
    flue_shape form = fraction > 0 ? forms->to.shape : *from;
    if (fraction > 0 && fraction < 1) {
        form.radius = between(from->radius, form.radius, fraction);
        form.length = between(from->length, form.length, fraction);
        for (int axis = 0; axis < 3; axis++) {
            form.extent[axis] = form.samples
                                    ? forms->box.extent[axis]
                                    : between(from->extent[axis], form.extent[axis], fraction);
        }
        deformed_middle(deformation, fraction, form.center);
    }
    return form;
}

/* Places a form whose centre is measured from the pose, with the spin of its owner's shape. */
static Shape place_form(flue_shape form, const flue_shape *shape, const Pose *pose, double time,
                        int dim, float cell_size) {
    memcpy(form.spin, shape->spin, sizeof form.spin);
    Shape placed = place_shape(&form, pose, time, dim, cell_size);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        for (int own_axis = 0; own_axis < MIN(dim, 3); own_axis++) {
            placed.center[axis] += placed.axes[own_axis][axis] * form.center[own_axis] / cell_size;
        }
    }
    return placed;
}

Shape place_deformed(const Deformation *deformation, const flue_shape *shape, float fraction,
                     const Pose *pose, double time, int dim, float cell_size) {
    const Forms *forms = deformation->forms;
    if (!forms) {
        return place_shape(shape, pose, time, dim, cell_size);
    }
    const flue_shape form = form_at(deformation, fraction);
    Shape placed = place_form(form, shape, pose, time, dim, cell_size);
    if (form.samples && fraction > 0 && fraction < 1) {
        placed.morph = &forms->morph;
        placed.morph_fraction = fraction;
    }
    return placed;
}

Shape place_hull(const Deformation *deformation, const flue_shape *shape, const Pose *pose,
                 double time, int dim, float cell_size) {
    if (!deformation->is_due) {
        return place_deformed(deformation, shape, 1, pose, time, dim, cell_size);
    }
    const Forms *forms = deformation->forms;
    const Form *other = deformation->has_next ? &forms->next : &forms->from;
    return place_form(box_round_forms(&forms->to, other, dim), shape, pose, time, dim, cell_size);
}

float deformation_speed(const Deformation *deformation, double frame_left) {
    const Forms *forms = deformation->forms;
    if (!deformation->is_due) {
        return 0;
    }
    const double seconds = deformation->has_next ? frame_left : (double)forms->seconds;
    return form_travel(deformation->has_next ? &forms->next : &forms->to, seconds) / (float)seconds;
}

float deformation_travel(const Deformation *deformation) {
    const Forms *forms = deformation->forms;
    if (!is_deformed(deformation)) {
        return 0;
    }
    return form_travel(&forms->to, (double)forms->seconds) *
           (deformation->fraction - deformation->previous_fraction);
}

void deformation_free(Deformation *deformation, Memory *memory) {
    Forms *forms = deformation->forms;
    if (forms) {
        forms->to.shape.samples = NULL;
        form_free(&forms->from, memory);
        form_free(&forms->to, memory);
        form_free(&forms->next, memory);
        memory_release(memory, forms);
    }
    *deformation = (Deformation){0};
}

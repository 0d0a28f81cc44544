/* flue_deform. It reserves all that the next step needs, and changes nothing until that begins. */
#include "engine/api/deforming.h"

#include "engine/api/objects.h"

#include <string.h>

#define MAX_SURFACE_SPEED 1e6 /* m/s */

/* A form has no rotation or spin, and in 2D no depth. */
static void strip_pose(flue_shape *shape, int dim) {
    memset(shape->rotation, 0, sizeof shape->rotation);
    memset(shape->spin, 0, sizeof shape->spin);
    shape->center[2] = dim == 3 ? shape->center[2] : 0;
}

flue_status copy_form_in(flue_sim *sim, const flue_shape *given, int32_t kind, Form *form) {
    const int dim = sim_dim(sim);
    Memory *memory = &sim->runtime.memory;
    flue_shape checked;
    *form = (Form){0};
    TRY(copy_in(FLUE_STRUCT_SHAPE, given, &checked, &sim->error));
    if (checked.kind != kind) {
        return REFUSE(
            &sim->error,
            "a shape can deform only into one of its own kind; flue_set_shape replaces it");
    }
    TRY(copy_shape_in(sim, given, &form->shape));
    strip_pose(&form->shape, dim);
    if (kind != FLUE_SHAPE_FIELD || !checked.velocities) {
        return FLUE_OK;
    }
    const size_t count = 3 * shape_sample_count(&checked, dim);
    float *velocities = NULL;
    TRY(check_numbers("velocities", checked.velocities, count, -MAX_SURFACE_SPEED,
                      MAX_SURFACE_SPEED, &sim->error));
    TRY(memory_get(memory, count * sizeof(float), &velocities));
    form->shape.velocities = memcpy(velocities, checked.velocities, count * sizeof(float));
    return memory_get_zeroed(memory, sweeper_count(&checked, dim) * sizeof(int32_t),
                             &form->sweepers);
}

/* The form of a shape that has never deformed. It shares the shape's samples. */
static Form first_form(const flue_shape *shape, int dim) {
    Form form = {.shape = *shape};
    memset(form.shape.center, 0, sizeof form.shape.center);
    strip_pose(&form.shape, dim);
    measure_form(&form, &form, dim);
    return form;
}

flue_status reserve_forms(flue_sim *sim, Deformation *deformation, const flue_shape *shape) {
    if (!deformation->forms) {
        TRY(memory_get_zeroed(&sim->runtime.memory, sizeof(Forms), &deformation->forms));
        deformation->forms->to = first_form(shape, sim_dim(sim));
        deformation->previous_fraction = deformation->fraction = 1;
    }
    return FLUE_OK;
}

/* Whether nothing moves on the way to a form, which has been measured. */
static bool is_same_form(const Form *form, const Form *before, int dim) {
    const flue_shape *a = &form->shape, *b = &before->shape;
    if (a->kind != FLUE_SHAPE_FIELD) {
        return form->change == 0;
    }
    bool is_same = form->top_speed == 0;
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        is_same &= a->sample_counts[axis] == b->sample_counts[axis] &&
                   a->extent[axis] == b->extent[axis] && a->center[axis] == b->center[axis];
    }
    return is_same &&
           memcmp(a->samples, b->samples, shape_sample_count(a, dim) * sizeof(float)) == 0;
}

static void swap_forms(Form *a, Form *b) {
    const Form first = *a;
    *a = *b;
    *b = first;
}

/* Makes `form` the next one, and leaves in it what is to be freed. `object` is NULL for a source of
 * particles, and otherwise a copy that owns the deformation and the shape. */
static flue_status head_for(flue_sim *sim, Deformation *deformation, const flue_shape *shape,
                            Form *form, Object *object) {
    const int dim = sim_dim(sim);
    const bool is_first = !deformation->forms;
    const Form present = is_first ? first_form(shape, dim) : deformation->forms->to;
    measure_form(form, &present, dim);
    if (is_same_form(form, &present, dim)) {
        deformation->has_next = deformation->is_due = false;
        return FLUE_OK;
    }
    TRY(reserve_forms(sim, deformation, shape));
    swap_forms(&deformation->forms->next, form);
    deformation->has_next = deformation->is_due = true;
    const flue_status status = object ? reserve_solids_for(sim, object) : FLUE_OK;
    if (status != FLUE_OK) {
        swap_forms(&deformation->forms->next, form);
        if (is_first) {
            deformation_free(deformation, &sim->runtime.memory);
        }
    }
    return status;
}

static flue_status deform_source(flue_sim *sim, Body *body, const flue_shape *shape, Form *form) {
    TRY(copy_form_in(sim, shape, body->source.kind, form));
    return head_for(sim, &body->source_deformation, &body->source, form, NULL);
}

static flue_status deform_object(flue_sim *sim, flue_id id, const flue_shape *shape, Form *form) {
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    TRY(copy_form_in(sim, shape, object->shape.kind, form));
    Object changed = *object;
    TRY(head_for(sim, &changed.deformation, &changed.shape, form, &changed));
    *object = changed;
    return FLUE_OK;
}

flue_status flue_deform(flue_sim *sim, flue_id id, const flue_shape *shape) {
    REQUIRE_SIM(sim);
    Body *body = body_with_id(&sim->bodies, id);
    Form form = {0};
    const flue_status status = body && body_uses_source(body)
                                   ? deform_source(sim, body, shape, &form)
                                   : deform_object(sim, id, shape, &form);
    form_free(&form, &sim->runtime.memory);
    return status;
}

/* ---- Stopping inside a frame ---------------------------------------------------------------- */

static flue_status halt(flue_sim *sim, Deformation *deformation, flue_shape *shape) {
    const int dim = sim_dim(sim);
    Forms *forms = deformation->forms;
    Form form = {.shape = form_at(deformation, deformation->fraction)};
    form.shape.velocities = NULL;
    if (form.shape.samples) {
        float *samples = NULL;
        morph_sample_counts(&forms->morph, form.shape.extent, form.shape.sample_counts);
        const size_t count = shape_sample_count(&form.shape, dim);
        if (count == 0) {
            return report(&sim->error, FLUE_ERROR_LIMIT,
                          "a deforming field needs over 2^28 samples");
        }
        TRY(memory_get(&sim->runtime.memory, count * sizeof(float), &samples));
        sample_morph(&forms->morph, deformation->fraction, &form.shape, samples);
        form.shape.samples = samples;
    }
    measure_form(&form, &form, dim);
    form_free(&forms->next, &sim->runtime.memory);
    forms->next = form;
    deformation->has_next = true;
    deformation_advance(deformation, shape, dim, sim->objects.cell_size, 1, 1);
    deformation->previous_fraction = deformation->fraction;
    return FLUE_OK;
}

flue_status halt_deformations(flue_sim *sim) {
    FOR_OBJECTS (object, &sim->objects) {
        if (object->deformation.is_due) {
            TRY(halt(sim, &object->deformation, &object->shape));
            object_place(&sim->objects, object, object->pose, sim->gas.time);
        }
    }
    for (int b = 0; b < sim->bodies.count; b++) {
        Body *body = &sim->bodies.list[b];
        if (body->source_deformation.is_due) {
            TRY(halt(sim, &body->source_deformation, &body->source));
        }
    }
    return FLUE_OK;
}

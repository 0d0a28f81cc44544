/* The owner's shape has been saved with it, and is the form `to`. A record adds where that form's
 * middle is. If the latest substep deformed the shape, the solids' velocity is rebuilt from it, so
 * the record also has that form's velocities, and the form `from`. Last comes any next form. */
#include "engine/saving/deformations.h"

#include "engine/api/deforming.h"
#include "engine/api/objects.h"
#include "engine/saving/records.h"

#include <string.h>

#define MAX_FRAME_SECONDS 1e6f

static void write_form(Stream *stream, const Form *form, bool with_velocities, int dim) {
    flue_shape shape = form->shape;
    const size_t bytes = shape_sample_count(&shape, dim) * sizeof(float);
    bool has_velocities = with_velocities && shape.velocities;
    serialize_params(stream, FLUE_STRUCT_SHAPE, &shape);
    SERIALIZE(stream, shape.sample_counts);
    serialize_flag(stream, &has_velocities);
    serialize_bytes(stream, (void *)shape.samples, bytes);
    serialize_bytes(stream, (void *)shape.velocities, has_velocities ? 3 * bytes : 0);
}

/* Frees the form's old contents. Its new ones pass the checks of flue_deform. */
static flue_status read_form(Stream *stream, flue_sim *sim, int32_t kind, Form *form) {
    Memory *memory = &sim->runtime.memory;
    flue_shape shape;
    bool has_velocities = false;
    serialize_params(stream, FLUE_STRUCT_SHAPE, &shape);
    SERIALIZE(stream, shape.sample_counts);
    serialize_flag(stream, &has_velocities);
    const size_t count = shape_sample_count(&shape, sim_dim(sim));
    const size_t bytes = count * sizeof(float) * (has_velocities ? 4 : 1);
    if (stream->is_damaged || bytes > stream->end - stream->position) {
        return REFUSE(&sim->error, "it is damaged: a deforming shape before byte %zu is impossible",
                      stream->position);
    }
    float *values = NULL; /* the stream's bytes are not aligned */
    TRY(memory_get(memory, bytes, &values));
    serialize_bytes(stream, values, bytes);
    shape.samples = values;
    shape.velocities = has_velocities ? values + count : NULL;
    form_free(form, memory);
    const flue_status status = copy_form_in(sim, &shape, kind, form);
    memory_release(memory, values);
    return status;
}

static void write_deformation(Stream *stream, Deformation *deformation, int dim) {
    Forms *forms = deformation->forms;
    bool has_forms = forms != NULL;
    serialize_flag(stream, &has_forms);
    if (!forms) {
        return;
    }
    SERIALIZE(stream, deformation->previous_fraction);
    if (is_deformed(deformation)) {
        SERIALIZE(stream, forms->seconds);
        write_form(stream, &forms->from, false, dim);
        write_form(stream, &forms->to, true, dim);
    } else {
        SERIALIZE(stream, forms->to.shape.center);
    }
    serialize_flag(stream, &deformation->has_next);
    if (deformation->has_next) {
        write_form(stream, &forms->next, true, dim);
    }
}

/* Replays the frame that led to the form `to`, whose samples the owner's shape then holds. */
static flue_status read_latest_frame(Stream *stream, flue_sim *sim, Deformation *deformation,
                                     flue_shape *shape) {
    Forms *forms = deformation->forms;
    const int dim = sim_dim(sim);
    float seconds = 0;
    serialize_floats(stream, &seconds, 1, MAX_FRAME_SECONDS);
    stream->is_damaged |= !(seconds > 0);
    for (int k = 0; k < 2; k++) {
        TRY(read_form(stream, sim, shape->kind, &forms->next));
        measure_form(&forms->next, &forms->to, dim);
        deformation->has_next = deformation->is_due = true;
        deformation_advance(deformation, shape, dim, sim->objects.cell_size, (double)seconds,
                            (double)seconds);
    }
    return FLUE_OK;
}

static flue_status read_deformation(Stream *stream, flue_sim *sim, Deformation *deformation,
                                    flue_shape *shape) {
    bool has_forms = false;
    serialize_flag(stream, &has_forms);
    if (!has_forms) {
        return FLUE_OK;
    }
    TRY(reserve_forms(sim, deformation, shape));
    Forms *forms = deformation->forms;
    float previous_fraction = 0;
    serialize_floats(stream, &previous_fraction, 1, 1);
    stream->is_damaged |= previous_fraction < 0;
    if (previous_fraction < 1) {
        TRY(read_latest_frame(stream, sim, deformation, shape));
    } else {
        serialize_floats(stream, forms->to.shape.center, 3, MAX_DISTANCE);
    }
    deformation->previous_fraction = previous_fraction;
    bool has_next = false;
    serialize_flag(stream, &has_next);
    if (has_next) {
        TRY(read_form(stream, sim, shape->kind, &forms->next));
        measure_form(&forms->next, &forms->to, sim_dim(sim));
        deformation->has_next = deformation->is_due = true;
    }
    return FLUE_OK;
}

/* Gives a saved placement, which is a centre and axes, the form that it had at a fraction. */
static void restore_form(const Objects *objects, const Object *object, float fraction,
                         Shape *placed) {
    Shape shape = place_deformed(&object->deformation, &object->shape, fraction, &object->pose, 0,
                                 objects->dim, objects->cell_size);
    memcpy(shape.center, placed->center, sizeof shape.center);
    memcpy(shape.axes, placed->axes, sizeof shape.axes);
    *placed = shape;
}

void write_deformations(Stream *stream, flue_sim *sim) {
    FOR_OBJECTS (object, &sim->objects) {
        write_deformation(stream, &object->deformation, sim_dim(sim));
    }
    for (int b = 0; b < sim->bodies.count; b++) {
        write_deformation(stream, &sim->bodies.list[b].source_deformation, sim_dim(sim));
    }
}

flue_status read_deformations(Stream *stream, flue_sim *sim) {
    const Objects *objects = &sim->objects;
    FOR_OBJECTS (object, objects) {
        const Deformation *deformation = &object->deformation;
        TRY(read_deformation(stream, sim, &object->deformation, &object->shape));
        if (deformation->forms) {
            restore_form(objects, object, deformation->fraction, &object->placed);
            restore_form(objects, object, deformation->previous_fraction, &object->previous);
            object_bound_motion(objects, object);
        }
    }
    for (int b = 0; b < sim->bodies.count; b++) {
        Body *body = &sim->bodies.list[b];
        TRY(read_deformation(stream, sim, &body->source_deformation, &body->source));
        stream->is_damaged |= body->source_deformation.forms && !body_uses_source(body);
    }
    return FLUE_OK;
}

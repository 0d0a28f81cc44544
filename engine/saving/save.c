#include "engine/api/objects.h"
#include "engine/saving/stream.h"

static void put_items(Stream *stream, const void *items, int32_t count, size_t size) {
    PASS(stream, count);
    pass_bytes(stream, (void *)items, (size_t)count * size);
}

static void put_shape(Stream *stream, const flue_sim *sim, flue_shape *shape) {
    pass_params(stream, FLUE_STRUCT_SHAPE, shape);
    PASS(stream, shape->sample_counts);
    put_items(stream, shape->samples, (int32_t)shape_sample_count(shape, sim_dim(sim)),
              sizeof(float));
}

static void put_object(Stream *stream, const flue_sim *sim, Object *object) {
    PASS(stream, object->id);
    put_shape(stream, sim, &object->shape);
    pass_flag(stream, &object->is_obstacle);
    if (object->is_obstacle) {
        pass_params(stream, FLUE_STRUCT_OBSTACLE, &object->obstacle);
    } else {
        pass_params(stream, FLUE_STRUCT_EMITTER, &object->emitter);
    }
    pass_flag(stream, &object->loops);
    put_items(stream, object->path, object->keyframe_count, sizeof(flue_keyframe));
    pass_motion(stream, object);
}

static void put_body(Stream *stream, const flue_sim *sim, Body *body) {
    PASS(stream, body->id);
    pass_flag(stream, &body->has_source);
    if (body->has_source) {
        put_shape(stream, sim, &body->source);
    }
    pass_params(stream, FLUE_STRUCT_BODY, &body->def);
    put_items(stream, body->def.points, body->def.point_count, sizeof(flue_point));
    put_items(stream, body->def.springs, body->def.spring_count, sizeof(flue_spring));
    put_items(stream, body->def.faces, body->def.face_count, sizeof(flue_face));
    pass_points(stream, sim, body);
}

static void put_all(Stream *stream, flue_sim *sim, const void *attachment, int32_t attachment_size,
                    uint64_t size) {
    uint32_t version = SAVE_VERSION;
    FieldSet fields = present_fields(&sim->gas.domain);
    pass_bytes(stream, (char[]){SAVE_MAGIC}, 8);
    PASS(stream, version);
    PASS(stream, size);
    put_items(stream, attachment, attachment_size, 1);
    pass_params(stream, FLUE_STRUCT_GRID, &sim->gas.domain.lattice);
    pass_params(stream, FLUE_STRUCT_SETTINGS, &sim->settings);
    PASS(stream, sim->objects.count);
    FOR_OBJECTS (object, &sim->objects) {
        put_object(stream, sim, object);
    }
    PASS(stream, sim->bodies.count);
    for (int b = 0; b < sim->bodies.count; b++) {
        put_body(stream, sim, &sim->bodies.list[b]);
    }
    pass_recollections(stream, &sim->bodies.contacts);
    pass_field_set(stream, &fields, sim_dim(sim));
    pass_fields(stream, &sim->gas.domain, fields);
    pass_progress(stream, sim);
    uint32_t sum = stream->to ? checksum(stream->to, stream->at) : 0;
    PASS(stream, sum);
}

flue_status flue_save(flue_sim *sim, const void *attachment, size_t attachment_size, void *data,
                      size_t *size) {
    REQUIRE_SIM(sim);
    REQUIRE(sim, size);
    if ((attachment_size > 0 && !attachment) || attachment_size > INT32_MAX) {
        return REFUSE(&sim->error, "the attachment is NULL, or larger than 2 GB");
    }
    Stream measure = {0};
    put_all(&measure, sim, attachment, (int32_t)attachment_size, 0);
    if (data && *size < measure.at) {
        return REFUSE(&sim->error, "saving needs %zu bytes, and there is room for %zu", measure.at,
                      *size);
    }
    if (data) {
        put_all(&(Stream){.to = data}, sim, attachment, (int32_t)attachment_size, measure.at);
    }
    *size = measure.at;
    return FLUE_OK;
}

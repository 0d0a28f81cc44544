/* flue_save. It runs once to measure the checkpoint, and again to write it. */
#include "engine/api/objects.h"
#include "engine/saving/copy.h"
#include "engine/saving/crc32.h"
#include "engine/saving/deformations.h"
#include "engine/saving/fine_fields.h"
#include "engine/saving/records.h"
#include "engine/saving/spool.h"
#include "engine/waves/waves.h"

static void write_list(Stream *stream, const void *items, int32_t count, size_t item_size) {
    SERIALIZE(stream, count);
    serialize_bytes(stream, (void *)items, (size_t)count * item_size);
}

static void write_shape(Stream *stream, flue_shape *shape, int dim) {
    serialize_params(stream, FLUE_STRUCT_SHAPE, shape);
    SERIALIZE(stream, shape->sample_counts);
    write_list(stream, shape->samples, (int32_t)shape_sample_count(shape, dim), sizeof(float));
}

static void write_object(Stream *stream, Object *object, int dim) {
    SERIALIZE(stream, object->id);
    write_shape(stream, &object->shape, dim);
    serialize_object_kind(stream, object);
    if (object->kind == FLUE_KIND_FORCE) {
        write_list(stream, object->force.points, object->force.point_count, sizeof(float[3]));
    }
    serialize_path_flags(stream, object);
    write_list(stream, object->path, object->keyframe_count, sizeof(flue_keyframe));
    serialize_object_motion(stream, object);
}

static void write_body(Stream *stream, Body *body, int dim) {
    SERIALIZE(stream, body->id);
    serialize_flag(stream, &body->has_source);
    if (body->has_source) {
        write_shape(stream, &body->source, dim);
    }
    serialize_params(stream, FLUE_STRUCT_BODY, &body->def);
    write_list(stream, body->def.points, body->def.point_count, sizeof(flue_point));
    write_list(stream, body->def.springs, body->def.spring_count, sizeof(flue_spring));
    write_list(stream, body->def.faces, body->def.face_count, sizeof(flue_face));
    serialize_body_state(stream, body, dim);
}

static void write_liquids(Stream *stream, Liquids *liquids) {
    SERIALIZE(stream, liquids->count);
    for (int number = 0; number < liquids->count; number++) {
        serialize_params(stream, FLUE_STRUCT_LIQUID, &liquids->material[number]);
    }
    if (liquids->count > 0) {
        ParticleArrays arrays = present_arrays(&liquids->particles);
        SERIALIZE(stream, arrays);
        SERIALIZE(stream, liquids->particles.count);
        serialize_particle_arrays(stream, liquids, arrays);
    }
}

static void write_waves(Stream *stream, Waves *waves) {
    bool has_waves = waves != NULL;
    serialize_flag(stream, &has_waves);
    if (waves) {
        serialize_params(stream, FLUE_STRUCT_WAVES, &waves->def);
    }
}

static void write_checksum(Stream *stream) {
    uint32_t crc = 0;
    if (stream->spool) {
        spool_flush(stream->spool);
        crc = stream->spool->crc;
    } else if (stream->output && !stream->is_trusted) {
        crc = crc32_after(0, stream->output, stream->position);
    }
    SERIALIZE(stream, crc);
}

static void write_checkpoint(Stream *stream, flue_sim *sim, const void *attachment,
                             int32_t attachment_size, uint64_t file_size) {
    const int dim = sim_dim(sim);
    char magic[] = CHECKPOINT_MAGIC;
    uint32_t version = CHECKPOINT_VERSION;
    FieldSet fields = present_fields(&sim->gas.domain);
    serialize_bytes(stream, magic, MAGIC_SIZE);
    SERIALIZE(stream, version);
    SERIALIZE(stream, file_size);
    write_list(stream, attachment, attachment_size, 1);
    serialize_params(stream, FLUE_STRUCT_GRID, &sim->gas.domain.lattice);
    serialize_params(stream, FLUE_STRUCT_SETTINGS, &sim->given_settings);
    Box window = grid_window(&sim->gas.domain.grid);
    serialize_window(stream, &sim->gas.domain.lattice, &window, &sim->touched);
    write_liquids(stream, &sim->liquids);
    write_waves(stream, sim->waves);
    SERIALIZE(stream, sim->objects.count);
    FOR_OBJECTS (object, &sim->objects) {
        write_object(stream, object, dim);
    }
    SERIALIZE(stream, sim->bodies.count);
    for (int b = 0; b < sim->bodies.count; b++) {
        write_body(stream, &sim->bodies.list[b], dim);
    }
    serialize_warm_starts(stream, &sim->bodies.contacts);
    serialize_field_set(stream, &fields, dim);
    serialize_fields(stream, &sim->gas.domain, fields);
    serialize_progress(stream, sim);
    serialize_version_2(stream, sim);
    serialize_detail(stream, sim->detail);
    write_deformations(stream, sim);
    write_checksum(stream);
}

size_t size_for_copy(flue_sim *sim) {
    Stream measure = {0};
    write_checkpoint(&measure, sim, NULL, 0, 0);
    return measure.position;
}

flue_status save_for_copy(flue_sim *sim, void **data, size_t *size) {
    *size = size_for_copy(sim);
    TRY(memory_get(&sim->runtime.memory, *size, data));
    write_checkpoint(&(Stream){.output = *data, .is_trusted = true}, sim, NULL, 0, *size);
    return FLUE_OK;
}

static flue_status check_attachment(flue_sim *sim, const void *attachment, size_t size) {
    if ((size > 0 && !attachment) || size > INT32_MAX) {
        return REFUSE(&sim->error, "the attachment is NULL, or larger than 2 GB");
    }
    return FLUE_OK;
}

flue_status save_on_ranks(flue_sim *sim, const void *attachment, size_t attachment_size,
                          const Sink *sink) {
    TRY(check_attachment(sim, attachment, attachment_size));
    const Ranks *ranks = sim->runtime.ranks;
    Stream measure = {.ranks = ranks};
    write_checkpoint(&measure, sim, attachment, (int32_t)attachment_size, 0);
    Spool spool = {.ranks = ranks, .sink = sink};
    Stream stream = {.spool = &spool, .ranks = ranks};
    write_checkpoint(&stream, sim, attachment, (int32_t)attachment_size, measure.position);
    spool_flush(&spool);
    return FLUE_OK;
}

flue_status flue_save(flue_sim *sim, const void *attachment, size_t attachment_size, void *data,
                      size_t *size) {
    REQUIRE_SIM(sim);
    REQUIRE(sim, size);
    TRY(check_attachment(sim, attachment, attachment_size));
    Stream measure = {0};
    write_checkpoint(&measure, sim, attachment, (int32_t)attachment_size, 0);
    if (data && *size < measure.position) {
        return REFUSE(&sim->error, "saving needs %zu bytes, and there is room for %zu",
                      measure.position, *size);
    }
    if (data) {
        Stream stream = {.output = data};
        write_checkpoint(&stream, sim, attachment, (int32_t)attachment_size, measure.position);
    }
    *size = measure.position;
    return FLUE_OK;
}

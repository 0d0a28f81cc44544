/* A saved simulation is rebuilt through the public calls, so it passes all of their checks. */
#include "engine/api/objects.h"
#include "engine/objects/solids.h"
#include "engine/saving/stream.h"

#include <string.h>

typedef struct Loader {
    Stream stream;
    flue_sim *sim;
    void *held[4]; /* arrays of the object or body being read */
} Loader;

static flue_status still_sound(const Stream *stream, flue_error *error) {
    return stream->is_bad ? report(error, FLUE_ERROR_FORMAT,
                                   "it is damaged: a value before byte %zu cannot be", stream->at)
                          : FLUE_OK;
}

static int32_t take_count(Stream *stream, size_t item_size) {
    int32_t count = 0;
    pass_int(stream, &count, 0, INT32_MAX);
    stream->is_bad |= (size_t)count > (stream->end - stream->at) / item_size;
    return stream->is_bad ? 0 : count;
}

static flue_status take_items(Loader *loader, int slot, size_t size, int32_t *count) {
    memory_release(&loader->sim->runtime.memory, loader->held[slot]);
    loader->held[slot] = NULL;
    *count = take_count(&loader->stream, size);
    TRY(memory_get(&loader->sim->runtime.memory, (size_t)*count * size, &loader->held[slot]));
    pass_bytes(&loader->stream, loader->held[slot], (size_t)*count * size);
    return still_sound(&loader->stream, &loader->sim->error);
}

static flue_status take_shape(Loader *loader, flue_shape *shape) {
    int32_t count = 0;
    pass_params(&loader->stream, FLUE_STRUCT_SHAPE, shape);
    PASS(&loader->stream, shape->sample_counts);
    TRY(take_items(loader, 0, sizeof(float), &count));
    shape->samples = loader->held[0];
    loader->stream.is_bad |= (size_t)count != shape_sample_count(shape, sim_dim(loader->sim));
    return still_sound(&loader->stream, &loader->sim->error);
}

/* Makes the next thing added get the saved id. */
static void take_id(Loader *loader) {
    flue_id id = 0;
    PASS(&loader->stream, id);
    loader->stream.is_bad |=
        id <= loader->sim->last_id || object_with_id(&loader->sim->objects, id);
    loader->sim->last_id = id - 1;
}

static flue_status take_object(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    Object saved = {0};
    take_id(loader);
    TRY(take_shape(loader, &saved.shape));
    pass_flag(stream, &saved.is_obstacle);
    pass_params(stream, saved.is_obstacle ? FLUE_STRUCT_OBSTACLE : FLUE_STRUCT_EMITTER,
                saved.is_obstacle ? (void *)&saved.obstacle : &saved.emitter);
    pass_flag(stream, &saved.loops);
    TRY(take_items(loader, 1, sizeof(flue_keyframe), &saved.keyframe_count));
    TRY(saved.is_obstacle ? flue_add_obstacle(sim, &saved.shape, &saved.obstacle, &saved.id)
                          : flue_add_emitter(sim, &saved.shape, &saved.emitter, &saved.id));
    TRY(flue_set_path(sim, saved.id, loader->held[1], (size_t)saved.keyframe_count, saved.loops));
    Object *object = objects_end(&sim->objects) - 1;
    pass_motion(stream, object);
    TRY(still_sound(stream, &sim->error));
    object->band = shape_box(&object->placed, sim_dim(sim), SOLID_BAND);
    return FLUE_OK;
}

static flue_status take_body(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    flue_shape source;
    flue_body def;
    bool has_source = false;
    take_id(loader);
    pass_flag(stream, &has_source);
    TRY(has_source ? take_shape(loader, &source) : FLUE_OK);
    pass_params(stream, FLUE_STRUCT_BODY, &def);
    TRY(take_items(loader, 1, sizeof(flue_point), &def.point_count));
    TRY(take_items(loader, 2, sizeof(flue_spring), &def.spring_count));
    TRY(take_items(loader, 3, sizeof(flue_face), &def.face_count));
    def.points = loader->held[1], def.springs = loader->held[2], def.faces = loader->held[3];
    const int32_t burst = def.burst; /* which has been and gone */
    def.burst = MIN(burst, 0);
    TRY(flue_add_body(sim, has_source ? &source : NULL, &def, NULL));
    Body *body = &sim->bodies.list[sim->bodies.count - 1];
    body->def.burst = MIN(burst, def.capacity);
    pass_points(stream, sim, body);
    return still_sound(stream, &sim->error);
}

/* Ghosts and solids are not saved. */
static void derive_the_rest(void *context) {
    flue_sim *sim = context;
    Domain *domain = &sim->gas.domain;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].storage == STORAGE_VALUES && has_field(domain, field)) {
            fill_ghosts(domain, field, field_nodes(domain, field));
        }
    }
    if (has_solids(domain)) {
        solids_rebuild(domain, &sim->objects, grid_window(&domain->grid));
    }
}

static flue_status take_state(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    for (int left = take_count(stream, 4); left > 0; left--) {
        TRY(take_object(loader));
    }
    const flue_id last_object = sim->last_id;
    sim->last_id = 0; /* each list is in order by itself */
    for (int left = take_count(stream, 4); left > 0; left--) {
        TRY(take_body(loader));
    }
    const flue_id last_id = MAX(last_object, sim->last_id);
    pass_recollections(stream, &sim->bodies.contacts);
    FieldSet fields = 0;
    pass_field_set(stream, &fields, sim_dim(sim));
    TRY(still_sound(stream, &sim->error));
    TRY(sim_reserve(sim, fields));
    pass_fields(stream, &sim->gas.domain, fields);
    pass_progress(stream, sim);
    stream->is_bad |= stream->at != stream->end || sim->last_id < last_id;
    TRY(still_sound(stream, &sim->error));
    runtime_run(&sim->runtime, sim_cell_count(sim), derive_the_rest, sim);
    return FLUE_OK;
}

static flue_status check_envelope(const unsigned char *data, size_t size, flue_error *error) {
    uint32_t version = 0, sum = 0;
    uint64_t stated = 0;
    if (size > 0 && memcmp(data, SAVE_MAGIC, MIN(size, 8)) != 0) {
        return report(error, FLUE_ERROR_FORMAT,
                      "it is not a Flue checkpoint, or its start is damaged");
    }
    if (size < SAVE_HEADER + sizeof sum) {
        return report(error, FLUE_ERROR_FORMAT, "it is truncated: it has only %zu bytes", size);
    }
    memcpy(&version, data + 8, sizeof version);
    memcpy(&stated, data + 12, sizeof stated);
    memcpy(&sum, data + size - sizeof sum, sizeof sum);
    if (version > SAVE_VERSION) {
        return report(error, FLUE_ERROR_FORMAT,
                      "it is of version %u, from a newer Flue: this one reads up to %d", version,
                      SAVE_VERSION);
    }
    if (size < stated) {
        return report(error, FLUE_ERROR_FORMAT, "it is truncated: it has %zu of %llu bytes", size,
                      (unsigned long long)stated);
    }
    if (size > stated) {
        return report(error, FLUE_ERROR_FORMAT, "it is damaged: it should end at byte %llu of %zu",
                      (unsigned long long)stated, size);
    }
    if (version == 0 || sum != checksum(data, size - sizeof sum)) {
        return report(error, FLUE_ERROR_FORMAT, "it is damaged: its checksum does not match");
    }
    return FLUE_OK;
}

flue_status flue_load(const void *data, size_t size, const flue_host *host, flue_sim **sim,
                      const void **attachment, size_t *attachment_size, flue_error *error) {
    TRY(sim ? FLUE_OK : REFUSE(error, "sim is NULL"));
    *sim = NULL;
    TRY(data ? check_envelope(data, size, error) : REFUSE(error, "data is NULL"));
    Loader loader = {.stream = {.from = data, .at = SAVE_HEADER, .end = size - 4}};
    Stream *stream = &loader.stream;
    const size_t attached = (size_t)take_count(stream, 1), attached_at = stream->at;
    stream->at += attached;
    flue_grid grid;
    flue_settings settings;
    pass_params(stream, FLUE_STRUCT_GRID, &grid);
    pass_params(stream, FLUE_STRUCT_SETTINGS, &settings);
    /* A small file must not make a large grid. */
    stream->is_bad |= 16.0 * grid.cells[0] * grid.cells[1] * MAX(grid.cells[2], 1) > (double)size;
    TRY(still_sound(stream, error));
    TRY(flue_create(&grid, &settings, host, &loader.sim, error));

    flue_status status = take_state(&loader);
    for (int slot = 0; slot < COUNT_OF(loader.held); slot++) {
        memory_release(&loader.sim->runtime.memory, loader.held[slot]);
    }
    if (status != FLUE_OK) {
        status = report(error, status == FLUE_ERROR_ARGUMENT ? FLUE_ERROR_FORMAT : status, "%s",
                        loader.sim->error.message);
        flue_destroy(loader.sim);
        return status;
    }
    *sim = loader.sim;
    if (attachment) {
        *attachment = stream->from + attached_at;
    }
    if (attachment_size) {
        *attachment_size = attached;
    }
    return FLUE_OK;
}

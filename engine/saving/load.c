/* flue_load. A saved simulation is rebuilt through the public calls, so that it passes all of their
 * checks. Only what no call can set is then read straight into it. */
#include "engine/api/following.h"
#include "engine/api/objects.h"
#include "engine/api/water.h"
#include "engine/fluid/frame_pressure.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/wind.h"
#include "engine/fluid/window_choice.h"
#include "engine/liquid/bins.h"
#include "engine/objects/presence.h"
#include "engine/objects/solids.h"
#include "engine/saving/copy.h"
#include "engine/saving/deformations.h"
#include "engine/saving/fine_fields.h"
#include "engine/saving/intact.h"
#include "engine/saving/records.h"
#include "engine/waves/waves.h"

/* Every checkpoint holds two velocities, the density and the pressure for each cell. */
#define MIN_BYTES_PER_CELL 16.0

/* The kinds of list in an object or a body. */
enum { SAMPLES, KEYFRAMES, POINTS, SPRINGS, FACES, LIST_KINDS };

typedef struct Loader {
    Stream stream;
    const Ranks *ranks; /* that the simulation is cut among */
    flue_sim *sim;
    uint32_t version;
    size_t attachment_offset, attachment_size;
    Box window, touched;
    void *lists[LIST_KINDS]; /* the latest of each kind, kept until the API has copied it */
} Loader;

static flue_status check_stream(const Stream *stream, flue_error *error) {
    if (stream->is_damaged) {
        return report(error, FLUE_ERROR_FORMAT,
                      "it is damaged: a value before byte %zu is impossible", stream->position);
    }
    return FLUE_OK;
}

static flue_status refuse_on_ranks(flue_sim *sim, bool is_present, const char *what) {
    if (is_present && sim->runtime.ranks) {
        return report(&sim->error, FLUE_ERROR_UNSUPPORTED,
                      "it holds %s, which cannot be cut among ranks", what);
    }
    return FLUE_OK;
}

/* Reads the length of a list, and checks that the rest of the input could hold that many items. */
static int32_t read_count(Stream *stream, size_t item_size) {
    int32_t count = 0;
    serialize_int(stream, &count, 0, INT32_MAX);
    stream->is_damaged |= (size_t)count > (stream->end - stream->position) / item_size;
    return stream->is_damaged ? 0 : count;
}

/* Reads a list into loader->lists[kind], in place of the one that was there. */
static flue_status read_list(Loader *loader, int kind, size_t item_size, int32_t *count) {
    Memory *memory = &loader->sim->runtime.memory;
    memory_release(memory, loader->lists[kind]);
    loader->lists[kind] = NULL;
    *count = read_count(&loader->stream, item_size);
    TRY(memory_get(memory, (size_t)*count * item_size, &loader->lists[kind]));
    serialize_bytes(&loader->stream, loader->lists[kind], (size_t)*count * item_size);
    return check_stream(&loader->stream, &loader->sim->error);
}

static flue_status read_shape(Loader *loader, flue_shape *shape) {
    int32_t count = 0;
    serialize_params(&loader->stream, FLUE_STRUCT_SHAPE, shape);
    SERIALIZE(&loader->stream, shape->sample_counts);
    TRY(read_list(loader, SAMPLES, sizeof(float), &count));
    shape->samples = loader->lists[SAMPLES];
    loader->stream.is_damaged |= (size_t)count != shape_sample_count(shape, sim_dim(loader->sim));
    return check_stream(&loader->stream, &loader->sim->error);
}

/* Reads an id, and arranges for the next object or body that is added to get it. Ids must rise
 * within each of the two lists, and a body cannot share one with an object. */
static void read_id(Loader *loader) {
    flue_id id = 0;
    SERIALIZE(&loader->stream, id);
    loader->stream.is_damaged |=
        id <= loader->sim->last_id || object_with_id(&loader->sim->objects, id);
    loader->sim->last_id = id - 1;
}

static flue_status add_saved_object(flue_sim *sim, Object *saved) {
    switch (saved->kind) {
    case FLUE_KIND_OBSTACLE:
        return flue_add_obstacle(sim, &saved->shape, &saved->obstacle, &saved->id);
    case FLUE_KIND_TAP:
        return flue_add_tap(sim, &saved->shape, &saved->tap, &saved->id);
    case FLUE_KIND_DRAIN:
        return flue_add_drain(sim, &saved->shape, &saved->drain, &saved->id);
    case FLUE_KIND_FORCE:
        return flue_add_force(sim, &saved->shape, &saved->force, &saved->id);
    default:
        return flue_add_emitter(sim, &saved->shape, &saved->emitter, &saved->id);
    }
}

static flue_status read_object(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    Object saved = {0};
    read_id(loader);
    TRY(read_shape(loader, &saved.shape));
    serialize_object_kind(stream, &saved);
    if (saved.kind == FLUE_KIND_FORCE) {
        TRY(read_list(loader, POINTS, sizeof(float[3]), &saved.force.point_count));
        saved.force.points = loader->lists[POINTS];
    }
    serialize_path_flags(stream, &saved);
    TRY(read_list(loader, KEYFRAMES, sizeof(flue_keyframe), &saved.keyframe_count));
    TRY(add_saved_object(sim, &saved));
    TRY(flue_set_path(sim, saved.id, loader->lists[KEYFRAMES], (size_t)saved.keyframe_count,
                      saved.loops));
    Object *object = objects_end(&sim->objects) - 1;
    object->is_path_smooth = saved.is_path_smooth;
    serialize_object_motion(stream, object);
    TRY(check_stream(stream, &sim->error));
    object_bound_motion(&sim->objects, object);
    object->band = (Box){0}; /* it stays out of the solids until there is room for it there */
    return FLUE_OK;
}

static flue_status read_body(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    flue_shape source;
    flue_body def;
    bool has_source = false;
    read_id(loader);
    serialize_flag(stream, &has_source);
    if (has_source) {
        TRY(read_shape(loader, &source));
    }
    serialize_params(stream, FLUE_STRUCT_BODY, &def);
    TRY(read_list(loader, POINTS, sizeof(flue_point), &def.point_count));
    TRY(read_list(loader, SPRINGS, sizeof(flue_spring), &def.spring_count));
    TRY(read_list(loader, FACES, sizeof(flue_face), &def.face_count));
    def.points = loader->lists[POINTS];
    def.springs = loader->lists[SPRINGS];
    def.faces = loader->lists[FACES];
    /* The burst must not be spawned a second time. A negative one stays, to be refused. */
    const int32_t burst = def.burst;
    def.burst = MIN(burst, 0);
    TRY(flue_add_body(sim, has_source ? &source : NULL, &def, NULL));
    Body *body = &sim->bodies.list[sim->bodies.count - 1];
    body->def.burst = MIN(burst, def.capacity);
    serialize_body_state(stream, body, sim_dim(sim));
    return check_stream(stream, &sim->error);
}

static flue_status read_particles(Stream *stream, flue_sim *sim) {
    Particles *particles = &sim->liquids.particles;
    ParticleArrays possible = PARTICLE_BITS(0, PARTICLE_ARRAY_COUNT);
    if (sim_dim(sim) == 2) {
        possible &=
            ~(PARTICLE_BITS(PARTICLE_POSITION + 2, 1) | PARTICLE_BITS(PARTICLE_VELOCITY + 2, 1));
    }
    ParticleArrays arrays = 0;
    SERIALIZE(stream, arrays);
    const int32_t count = read_count(stream, 2 * (size_t)sim_dim(sim) * sizeof(float));
    stream->is_damaged |= arrays & ~possible || present_arrays(particles) & ~arrays;
    TRY(check_stream(stream, &sim->error));
    TRY(particles_reserve(particles, arrays, count, &sim->runtime.memory));
    TRY(reserve_liquids(sim, count));
    particles->count = count;
    serialize_particle_arrays(stream, &sim->liquids, arrays);
    return check_stream(stream, &sim->error);
}

static flue_status read_liquids(Stream *stream, flue_sim *sim) {
    int32_t count = 0;
    serialize_int(stream, &count, 0, FLUE_MAX_LIQUIDS);
    TRY(refuse_on_ranks(sim, count > 0, "liquids"));
    for (int number = 0; number < count; number++) {
        flue_liquid material;
        serialize_params(stream, FLUE_STRUCT_LIQUID, &material);
        TRY(flue_add_liquid(sim, &material, NULL));
    }
    return count > 0 ? read_particles(stream, sim) : FLUE_OK;
}

static flue_status read_waves(Stream *stream, flue_sim *sim) {
    bool has_waves = false;
    serialize_flag(stream, &has_waves);
    TRY(refuse_on_ranks(sim, has_waves, "waves"));
    if (!has_waves) {
        return FLUE_OK;
    }
    flue_waves waves;
    serialize_params(stream, FLUE_STRUCT_WAVES, &waves);
    return flue_set_waves(sim, &waves);
}

/* The fields of water that the liquids or the waves, as they have been read, do not account for. */
static FieldSet foreign_fields(const flue_sim *sim) {
    const FieldSet of_water = WAVE_FIELDS | liquid_fields(&(Liquids){.count = FLUE_MAX_LIQUIDS});
    const FieldSet beside_air = sim->liquids.count > 0 ? 0 : FIELD_BITS(FIELD_LIQUID_VELOCITY, 3);
    return (of_water & ~present_fields(&sim->gas.domain)) | beside_air;
}

/* The saved poses and painted walls may be anywhere, so the rows that they take are counted. */
static flue_status reserve_saved_solids(flue_sim *sim) {
    Domain *domain = &sim->gas.domain;
    FOR_OBJECTS (object, &sim->objects) {
        object->presence = presence_at(object, sim->gas.time);
        object->band = shape_box(&object->placed, sim_dim(sim), SOLID_BAND);
    }
    if (!has_solids(domain)) {
        return FLUE_OK;
    }
    return gas_reserve_solid_rows(&sim->gas, &sim->objects,
                                  solids_count_new_rows(domain, &sim->objects));
}

/* Recomputes the ghost cells, the solids and the particles' bins, which are not saved. */
static void rebuild_derived_state(void *context) {
    flue_sim *sim = context;
    Domain *domain = &sim->gas.domain;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].storage == STORAGE_VALUES && has_field(domain, field)) {
            fill_ghosts(domain, field, field_nodes(domain, field));
        }
    }
    if (has_solids(domain)) {
        solids_invalidate(domain, grid_window(&domain->grid));
        solids_catch_up(domain, &sim->objects);
        /* Version 1 may hold smoke in a solid's skin. It opens whole, and a step removes that. */
        sim->gas.solids_need_emptying = true;
    }
    if (sim->liquids.count > 0) {
        sort_particles(&sim->liquids);
    }
}

static flue_status restore_window(Loader *loader) {
    flue_sim *sim = loader->sim;
    if (!sim_follows(sim)) {
        return FLUE_OK;
    }
    loader->stream.is_damaged |= !is_possible_window(&sim->gas.domain.lattice, loader->window);
    TRY(check_stream(&loader->stream, &sim->error));
    sim->touched = loader->touched;
    return move_window(sim, loader->window, UINT64_MAX);
}

static flue_status read_state(Loader *loader) {
    Stream *stream = &loader->stream;
    flue_sim *sim = loader->sim;
    TRY(restore_window(loader));
    const uint32_t version = loader->version;
    if (version >= 3) {
        TRY(read_liquids(stream, sim));
        TRY(read_waves(stream, sim));
    }
    for (int left = read_count(stream, sizeof(flue_id)); left > 0; left--) {
        TRY(read_object(loader));
    }
    const flue_id last_object_id = sim->last_id;
    sim->last_id = 0; /* the bodies' ids may lie between the objects' */
    for (int left = read_count(stream, sizeof(flue_id)); left > 0; left--) {
        TRY(refuse_on_ranks(sim, true, "bodies"));
        TRY(read_body(loader));
    }
    const flue_id highest_id = MAX(last_object_id, sim->last_id);
    serialize_warm_starts(stream, &sim->bodies.contacts);
    FieldSet fields = 0;
    serialize_field_set(stream, &fields, sim_dim(sim));
    stream->is_damaged |= (fields & foreign_fields(sim)) != 0;
    TRY(check_stream(stream, &sim->error));
    TRY(sim_reserve(sim, fields));
    serialize_fields(stream, &sim->gas.domain, fields);
    stream->is_damaged |= sim->waves && !waves_are_possible(sim->waves);
    stream->is_damaged |= !gas_is_possible(&sim->gas.domain);
    serialize_progress(stream, sim);
    if (version >= 2) {
        serialize_version_2(stream, sim);
    }
    serialize_detail(stream, sim->detail);
    TRY(version >= 5 ? read_deformations(stream, sim) : FLUE_OK);
    stream->is_damaged |= stream->position != stream->end || sim->last_id < highest_id;
    TRY(check_stream(stream, &sim->error));
    update_outside_velocity(&sim->gas.domain, &sim->settings, sim->gas.time);
    TRY(reserve_saved_solids(sim));
    runtime_run(&sim->runtime, sim_cell_count(sim), rebuild_derived_state, sim);
    if (!(fields & FIELD_BIT(FIELD_FRAME_PRESSURE))) {
        reset_frame_pressure(&sim->gas);
    }
    return FLUE_OK;
}

/* Reads up to the settings, and makes a simulation that has nothing in it yet. */
static flue_status create_empty(Loader *loader, const flue_host *host, flue_error *error) {
    Stream *stream = &loader->stream;
    stream->position = VERSION_OFFSET;
    SERIALIZE(stream, loader->version);
    stream->position = HEADER_SIZE;
    loader->attachment_size = (size_t)read_count(stream, 1);
    loader->attachment_offset = stream->position;
    stream->position += loader->attachment_size;
    flue_grid grid;
    flue_settings settings;
    serialize_params(stream, FLUE_STRUCT_GRID, &grid);
    serialize_params(stream, FLUE_STRUCT_SETTINGS, &settings);
    loader->window = lattice_box(&grid);
    serialize_window(stream, &grid, &loader->window, &loader->touched);
    /* A small file must not be able to allocate a large grid. The first window spans each periodic
     * axis, and is made before the saved one is checked. A copy may have only one rank's cells. */
    const double cells = MAX(box_volume(loader->window), box_volume(first_window(&grid)));
    stream->is_damaged |=
        !stream->is_trusted && MIN_BYTES_PER_CELL * cells > (double)(stream->end + CHECKSUM_SIZE);
    TRY(check_stream(stream, error));
    return create_on_ranks(&grid, &settings, host, loader->ranks, &loader->sim, error);
}

/* The loader's stream spans the whole file. */
static flue_status load(Loader *loader, const flue_host *host, flue_sim **sim, flue_error *error) {
    TRY(loader->stream.is_trusted ? FLUE_OK : check_intact(&loader->stream, error));
    loader->stream.end -= CHECKSUM_SIZE;
    TRY(create_empty(loader, host, error));
    flue_status status = read_state(loader);
    for (int kind = 0; kind < LIST_KINDS; kind++) {
        memory_release(&loader->sim->runtime.memory, loader->lists[kind]);
    }
    if (status != FLUE_OK) {
        /* A value that the API refused is the file's fault, and not the caller's. */
        status = report(error, status == FLUE_ERROR_ARGUMENT ? FLUE_ERROR_FORMAT : status, "%s",
                        loader->sim->error.message);
        flue_destroy(loader->sim);
        return status;
    }
    *sim = loader->sim;
    return FLUE_OK;
}

flue_status flue_load(const void *data, size_t size, const flue_host *host, flue_sim **sim,
                      const void **attachment, size_t *attachment_size, flue_error *error) {
    if (!sim) {
        return REFUSE(error, "sim is NULL");
    }
    *sim = NULL;
    if (!data) {
        return REFUSE(error, "data is NULL");
    }
    Loader loader = {.stream = {.input = data, .end = size}};
    TRY(load(&loader, host, sim, error));
    if (attachment) {
        *attachment = loader.stream.input + loader.attachment_offset;
    }
    if (attachment_size) {
        *attachment_size = loader.attachment_size;
    }
    return FLUE_OK;
}

flue_status load_on_ranks(const Source *source, const flue_host *host, const Ranks *ranks,
                          flue_sim **sim, size_t *attachment_offset, size_t *attachment_size,
                          flue_error *error) {
    Loader loader = {.stream = {.source = source, .ranks = ranks, .end = source->size},
                     .ranks = ranks};
    *sim = NULL;
    TRY(load(&loader, host, sim, error));
    *attachment_offset = loader.attachment_offset;
    *attachment_size = loader.attachment_size;
    return FLUE_OK;
}

flue_status load_copy(const void *data, size_t size, const flue_host *host, const Ranks *ranks,
                      flue_sim **copy, flue_error *error) {
    Loader loader = {.stream = {.input = data, .end = size, .is_trusted = true}, .ranks = ranks};
    return load(&loader, host, copy, error);
}

#include "engine/saving/records.h"

#include "engine/api/params.h"
#include "engine/saving/parts.h"

#include <math.h>

enum { FILE_IDS = 64 }; /* bits in the mask of fields */

/* Limits on what is read. They are loose: they only keep out NaNs, infinities and numbers that are
 * far beyond what the API accepts. */
#define MAX_VALUE 1e30f           /* of a field, a speed or an impulse */
#define MAX_ENERGY 1e100          /* summed over the faces */
#define MAX_TIME 1e25             /* s */
#define MAX_DT 1e6f               /* s, the longest frame of flue_step */
#define MAX_SPAWN_REMAINDER 1e25  /* particles; a step leaves less than one */
#define MAX_CENTER_IN_CELLS 1e17f /* for the furthest shape on the finest grid */
#define MAX_PARTICLE_SPEED 1e12f  /* m/s */
#define MAX_UNIT_COMPONENT 1.001f /* of a unit vector, with its rounding */

void serialize_params(Stream *stream, int32_t which, void *data) {
    const StructInfo *info = struct_info(which);
    int32_t count = info->count;
    if (is_reading(stream)) {
        flue_init(which, data, info->size);
    }
    serialize_int(stream, &count, 0, info->count);
    for (const flue_param *param = info->params; param < info->params + count; param++) {
        serialize_bytes(stream, (char *)data + param->offset, param_size(param));
        if (param->switch_offset) {
            serialize_bytes(stream, (char *)data + param->switch_offset, sizeof(int32_t));
        }
    }
}

/* ---- Objects -------------------------------------------------------------------------------- */

void serialize_path_flags(Stream *stream, Object *object) {
    enum { LOOPS = 1, IS_SMOOTH = 2 };
    int32_t flags = (object->loops ? LOOPS : 0) | (object->is_path_smooth ? IS_SMOOTH : 0);
    serialize_int(stream, &flags, 0, LOOPS | IS_SMOOTH);
    if (is_reading(stream)) {
        object->loops = flags & LOOPS;
        object->is_path_smooth = flags & IS_SMOOTH;
    }
}

void serialize_object_kind(Stream *stream, Object *object) {
    serialize_int(stream, &object->kind, FLUE_KIND_EMITTER, FLUE_KIND_FORCE);
    switch (object->kind) {
    case FLUE_KIND_EMITTER:
        serialize_params(stream, FLUE_STRUCT_EMITTER, &object->emitter);
        break;
    case FLUE_KIND_OBSTACLE:
        serialize_params(stream, FLUE_STRUCT_OBSTACLE, &object->obstacle);
        break;
    case FLUE_KIND_TAP:
        serialize_params(stream, FLUE_STRUCT_TAP, &object->tap);
        break;
    case FLUE_KIND_DRAIN:
        serialize_params(stream, FLUE_STRUCT_DRAIN, &object->drain);
        break;
    case FLUE_KIND_FORCE:
        serialize_params(stream, FLUE_STRUCT_FORCE, &object->force);
        break;
    default:
        stream->is_damaged = true;
        break;
    }
}

static void serialize_pose(Stream *stream, Pose *pose) {
    serialize_floats(stream, pose->center, 3, 2 * MAX_DISTANCE);
    serialize_floats(stream, pose->rotation, 3, 2 * MAX_ANGLE);
}

static void serialize_placement(Stream *stream, Shape *shape) {
    serialize_floats(stream, shape->center, 3, MAX_CENTER_IN_CELLS);
    for (int axis = 0; axis < 3; axis++) {
        serialize_floats(stream, shape->axes[axis], 3, MAX_UNIT_COMPONENT);
    }
}

void serialize_object_motion(Stream *stream, Object *object) {
    serialize_flag(stream, &object->has_target);
    serialize_flag(stream, &object->moved);
    serialize_pose(stream, &object->target);
    serialize_pose(stream, &object->pose);
    serialize_placement(stream, &object->placed);
    serialize_placement(stream, &object->previous);
}

/* ---- Bodies --------------------------------------------------------------------------------- */

/* The earlier derivatives of a multistep method, for each point that has any. */
static void serialize_history(Stream *stream, const Body *body, int components) {
    const int length = integrator_history_length(body->integrator);
    /* Tracers use the midpoint rule in place of Beeman's method, and that keeps no history. */
    if (length == 0 || (!body_has_velocity(body) && body->integrator == FLUE_INTEGRATOR_BEEMAN)) {
        return;
    }
    for (int k = 0; k < body->count; k++) {
        if (body_array(body, POINT_HISTORY_LENGTH)[k] == 0) {
            continue;
        }
        for (int age = 0; age < length; age++) {
            for (int c = 0; c < components; c++) {
                SERIALIZE(stream, body_array(body, POINT_HISTORY + MAX_COMPONENTS * age + c)[k]);
            }
        }
    }
}

void serialize_body_state(Stream *stream, Body *body, int dim) {
    const bool is_particles = body_is_particles(body);
    const int min_count = is_particles ? 0 : body->def.point_count;
    const int max_count = is_particles ? body->def.capacity : body->def.point_count;
    serialize_int(stream, &body->count, min_count, max_count);
    serialize_int(stream, &body->resets, 0, INT32_MAX - 1);
    serialize_int(stream, &body->grabbed_point, NOT_GRABBED,
                  is_particles ? NOT_GRABBED : body->count - 1);
    serialize_floats(stream, body->grab_target, 3, MAX_DISTANCE);
    serialize_int(stream, &body->integrator, 0, FLUE_INTEGRATOR_ABM4);
    serialize_floats(stream, &body->dt, 1, MAX_DT);
    serialize_nonnegative_double(stream, &body->spawn_remainder, MAX_SPAWN_REMAINDER);
    SERIALIZE(stream, body->spawn_count);

    const int components = body_has_velocity(body) ? 2 * dim : dim;
    for (int array = 0; array < POINT_STATE + components; array++) {
        serialize_floats(stream, body_array(body, array), (size_t)body->count, BLOWN_UP);
    }
    serialize_history(stream, body, components);
}

void serialize_warm_starts(Stream *stream, Contacts *contacts) {
    const int capacity = CONTACTS_PER_BALL * contacts->ball_count;
    int32_t used = 0;
    for (int id = 0; id < contacts->ball_count; id++) {
        WarmStartRange *range = &contacts->warm_start_ranges[id];
        serialize_int(stream, &range->count, 0, capacity - used);
        if (is_reading(stream)) {
            range->first = used;
            contacts->empty_ranges = 0;
        }
        used += range->count;
        for (int k = range->first; k < range->first + range->count; k++) {
            SERIALIZE(stream, contacts->warm_starts[k].key);
            serialize_floats(stream, contacts->warm_starts[k].impulse, 3, MAX_VALUE);
        }
    }
}

/* ---- Liquids -------------------------------------------------------------------------------- */

/* Whether an array of the particles can hold this value. Kernels use some as indices. */
static bool is_possible(const Liquids *liquids, int array, float value) {
    if (array < PARTICLE_VELOCITY) {
        const Domain *domain = liquids->domain;
        const float cells = (float)domain->grid.cells[array - PARTICLE_POSITION];
        return value >= 0 && value <= cells * domain->cell_size;
    }
    if (array < PARTICLE_FOAM) {
        return fabsf(value) <= MAX_PARTICLE_SPEED;
    }
    if (array == PARTICLE_LIQUID) {
        return value >= 0 && value < (float)liquids->count && value == floorf(value);
    }
    return true;
}

void serialize_particle_arrays(Stream *stream, Liquids *liquids, ParticleArrays arrays) {
    const Particles *particles = &liquids->particles;
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        if (!(arrays & PARTICLE_BITS(array, 1))) {
            continue;
        }
        serialize_floats(stream, particles->array[array], (size_t)particles->count, MAX_VALUE);
        for (int k = 0; k < particles->count && is_reading(stream); k++) {
            stream->is_damaged |= !is_possible(liquids, array, particles->array[array][k]);
        }
    }
}

/* ---- The gas -------------------------------------------------------------------------------- */

static void serialize_box(Stream *stream, const flue_grid *lattice, Box *box) {
    const Box whole = lattice_box(lattice);
    for (int axis = 0; axis < 3; axis++) {
        serialize_int(stream, &box->low[axis], 0, whole.high[axis]);
        serialize_int(stream, &box->high[axis], 0, whole.high[axis]);
    }
}

void serialize_window(Stream *stream, const flue_grid *lattice, Box *window, Box *touched) {
    if (lattice->follow) {
        serialize_box(stream, lattice, window);
        serialize_box(stream, lattice, touched);
    }
}

static uint64_t file_id_mask(FieldSet fields) {
    uint64_t mask = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (fields & FIELD_BIT(field) && field_table[field].storage != STORAGE_NONE) {
            mask |= (uint64_t)1 << field_table[field].file_id;
        }
    }
    return mask;
}

void serialize_field_set(Stream *stream, FieldSet *fields, int dim) {
    uint64_t mask = file_id_mask(*fields);
    SERIALIZE(stream, mask);
    *fields = 0;
    for (int file_id = 0; file_id < FILE_IDS; file_id++) {
        const int field = field_with_file_id(file_id);
        if (field >= 0 && mask >> file_id & 1) {
            *fields |= FIELD_BIT(field);
        }
    }
    /* This refuses an unknown field, one that cannot exist, and one without what it implies. */
    stream->is_damaged |= mask != file_id_mask(complete_fields(*fields, dim));
}

void serialize_fields(Stream *stream, const Domain *domain, FieldSet fields) {
    for (int file_id = 0; file_id < FILE_IDS; file_id++) {
        const int field = field_with_file_id(file_id);
        if (field < 0 || !(fields & FIELD_BIT(field)) ||
            field_table[field].storage != STORAGE_VALUES) {
            continue;
        }
        serialize_array(stream, &domain->grid, field_array(domain, field),
                        field_nodes(domain, field), MAX_VALUE);
    }
}

void serialize_progress(Stream *stream, flue_sim *sim) {
    Gas *gas = &sim->gas;
    serialize_nonnegative_double(stream, &gas->time, MAX_TIME);
    serialize_nonnegative_double(stream, &sim->objects.step_start, MAX_TIME);
    serialize_nonnegative_double(stream, &sim->objects.step_end, MAX_TIME);
    SERIALIZE(stream, gas->steps);
    serialize_floats(stream, &gas->last_dt, 1, MAX_DT);
    serialize_floats(stream, &gas->domain.max_speed, 1, MAX_VALUE);
    stream->is_damaged |= gas->last_dt < 0 || gas->domain.max_speed < 0;
    serialize_flag(stream, &gas->needs_projection);
    SERIALIZE(stream, sim->last_id);
}

void serialize_version_2(Stream *stream, flue_sim *sim) {
    Confinement *confinement = &sim->gas.confinement;
    serialize_flag(stream, &sim->gas.pressure_is_impulse);
    serialize_nonnegative_double(stream, &confinement->energy, MAX_ENERGY);
    serialize_nonnegative_double(stream, &confinement->unaided, MAX_ENERGY);
    serialize_nonnegative_double(stream, &confinement->reference, MAX_ENERGY);
    serialize_nonnegative_double(stream, &confinement->ceiling, MAX_ENERGY);
    for (int b = 0; b < sim->bodies.count; b++) {
        Body *body = &sim->bodies.list[b];
        serialize_flag(stream, &body->source_moves);
        if (body->source_moves) {
            serialize_pose(stream, &body->source_start);
        }
    }
}

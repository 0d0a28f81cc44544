#include "engine/saving/stream.h"

#include "engine/api/params.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

#define LARGEST 1e30f

void pass_bytes(Stream *stream, void *bytes, size_t size) {
    stream->is_bad |= stream->from && size > stream->end - stream->at;
    if (size == 0) {
        return;
    }
    if (stream->is_bad) {
        memset(bytes, 0, size);
        return;
    }
    if (stream->from) {
        memcpy(bytes, stream->from + stream->at, size);
    } else if (stream->to) {
        memcpy(stream->to + stream->at, bytes, size);
    }
    stream->at += size;
}

void pass_floats(Stream *stream, float *values, size_t count, float limit) {
    pass_bytes(stream, values, count * sizeof(float));
    for (size_t k = 0; k < count && stream->from; k++) {
        stream->is_bad |= !(fabsf(values[k]) <= limit);
    }
}

void pass_int(Stream *stream, int32_t *value, int32_t low, int32_t high) {
    PASS(stream, *value);
    if (stream->from && (*value < low || *value > high)) {
        stream->is_bad = true;
        *value = low;
    }
}

void pass_flag(Stream *stream, bool *flag) {
    int32_t value = *flag;
    pass_int(stream, &value, 0, 1);
    if (stream->from) {
        *flag = value;
    }
}

static void pass_time(Stream *stream, double *seconds) {
    PASS(stream, *seconds);
    stream->is_bad |= stream->from && !(*seconds >= 0 && *seconds <= 1e25);
}

void pass_params(Stream *stream, int32_t which, void *data) {
    const StructInfo *info = struct_info(which);
    int32_t count = info->count;
    if (stream->from) {
        flue_init(which, data, info->size);
    }
    pass_int(stream, &count, 0, info->count);
    for (const flue_param *param = info->params; param < info->params + count; param++) {
        pass_bytes(stream, (char *)data + param->offset, 4 * (size_t)param_width(param));
        pass_bytes(stream, (char *)data + param->switch_offset, param->switch_offset ? 4 : 0);
    }
}

void pass_progress(Stream *stream, flue_sim *sim) {
    Gas *gas = &sim->gas;
    pass_time(stream, &gas->time);
    pass_time(stream, &sim->objects.step_start);
    pass_time(stream, &sim->objects.step_end);
    PASS(stream, gas->steps);
    pass_floats(stream, &gas->last_dt, 1, 1e6f);
    pass_floats(stream, &gas->domain.max_speed, 1, LARGEST);
    stream->is_bad |= gas->last_dt < 0 || gas->domain.max_speed < 0;
    pass_flag(stream, &gas->needs_projection);
    PASS(stream, sim->last_id);
}

void pass_fields(Stream *stream, const Domain *domain, FieldSet fields) {
    for (int file_id = 0; file_id < FILE_IDS; file_id++) {
        const int field = field_with_file_id(file_id);
        if (field < 0 || !(fields & FIELD_BIT(field)) ||
            field_table[field].storage != STORAGE_VALUES) {
            continue;
        }
        const Box nodes = field_nodes(domain, field);
        for (int z = 0; z < nodes.high[2]; z++) {
            for (int y = 0; y < nodes.high[1]; y++) {
                float *row = field_array(domain, field) + grid_index(&domain->grid, 0, y, z);
                pass_floats(stream, row, (size_t)nodes.high[0], LARGEST);
            }
        }
    }
}

static uint64_t mask_of(FieldSet fields) {
    uint64_t mask = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (fields & FIELD_BIT(field) && field_table[field].storage != STORAGE_NONE) {
            mask |= (uint64_t)1 << field_table[field].file_id;
        }
    }
    return mask;
}

void pass_field_set(Stream *stream, FieldSet *fields, int dim) {
    uint64_t mask = mask_of(*fields);
    PASS(stream, mask);
    *fields = 0;
    for (int file_id = 0; file_id < FILE_IDS; file_id++) {
        const int field = field_with_file_id(file_id);
        *fields |= field >= 0 && mask >> file_id & 1 ? FIELD_BIT(field) : 0;
    }
    /* This refuses an unknown field, one that cannot exist, and one without what it implies. */
    stream->is_bad |= mask != mask_of(complete_fields(*fields, dim));
}

static void pass_pose(Stream *stream, Pose *pose) {
    pass_floats(stream, pose->center, 3, 2 * FURTHEST);
    pass_floats(stream, pose->rotation, 3, 2e9f);
}

static void pass_placing(Stream *stream, Shape *shape) {
    pass_floats(stream, shape->center, 3, 1e17f);
    for (int axis = 0; axis < 3; axis++) {
        pass_floats(stream, shape->axes[axis], 3, 1.001f);
    }
}

void pass_motion(Stream *stream, Object *object) {
    pass_flag(stream, &object->has_target);
    pass_flag(stream, &object->moved);
    pass_pose(stream, &object->target);
    pass_pose(stream, &object->pose);
    pass_placing(stream, &object->placed);
    pass_placing(stream, &object->previous);
}

void pass_points(Stream *stream, const flue_sim *sim, Body *body) {
    BodyProgress *now = &body->now;
    const bool is_fixed = !is_particles(body);
    const int parts = body->def.kind == FLUE_BODY_TRACERS ? sim_dim(sim) : 2 * sim_dim(sim);
    pass_int(stream, &now->count, is_fixed ? body->def.point_count : 0,
             is_fixed ? body->def.point_count : body->def.capacity);
    pass_int(stream, &now->resets, 0, INT32_MAX - 1);
    pass_int(stream, &now->grabbed, -1, is_fixed ? now->count - 1 : -1);
    pass_floats(stream, now->target, 3, FURTHEST);
    pass_int(stream, &now->method, 0, FLUE_INTEGRATOR_ABM4);
    pass_floats(stream, &now->dt, 1, 1e6f);
    pass_time(stream, &now->owed);
    PASS(stream, now->born);
    for (int array = 0; array < STATE_VECTOR + parts; array++) {
        pass_floats(stream, body_array(body, array), (size_t)now->count, 1e15f);
    }
    const bool has_history = history_length(now->method) > 0 &&
                             (parts > sim_dim(sim) || now->method != FLUE_INTEGRATOR_BEEMAN);
    for (int k = 0; k < now->count && has_history; k++) {
        for (int n = 0; body_array(body, KNOWN)[k] != 0 && n < history_length(now->method) * parts;
             n++) {
            PASS(stream, body_array(body, HISTORY + n / parts * 6 + n % parts)[k]);
        }
    }
}

void pass_recollections(Stream *stream, Contacts *contacts) {
    int32_t used = 0;
    for (int ball = 0; ball < contacts->count; ball++) {
        Range *range = &contacts->recalled[ball];
        pass_int(stream, &range->count, 0, CONTACTS_PER_BALL * contacts->count - used);
        range->first = stream->from ? used : range->first;
        used += range->count;
        for (int k = range->first; k < range->first + range->count; k++) {
            PASS(stream, contacts->recollections[k].key);
            pass_floats(stream, contacts->recollections[k].impulse, 3, LARGEST);
        }
    }
}

uint32_t checksum(const unsigned char *bytes, size_t size) {
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320u : 0);
        }
    }
    for (size_t k = 0; k < size; k++) {
        sum = sum >> 8 ^ table[(sum ^ bytes[k]) & 255];
    }
    return ~sum;
}

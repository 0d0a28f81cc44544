/* Copies fields and points between a simulation and NumPy's arrays. No address in the simulation
 * ever reaches Python. Fields are those of a snapshot, so they match the .npy files of a run. */
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/support/json.h"
#include "tools/python/call.h"

#include <string.h>

bool find_used_fields(Session *session, Problem *problem) {
    session->knows_used_fields = session->knows_used_fields ||
                                 find_scene_fields(session->scene, session->uses_field, problem);
    return session->knows_used_fields;
}

static bool take_snapshot(Session *session, Snapshot *snapshot, Problem *problem) {
    CHECK(find_used_fields(session, problem) && show_frame(&session->play, problem));
    *snapshot =
        snapshot_of(play_shown(&session->play), session->uses_field, session->scene->liquid_count);
    return true;
}

/* The shape of a field on the whole grid, whatever the window. */
static Array whole_array(const flue_view *view, const flue_info *info) {
    Array whole = {.dimensions = info->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        whole.count[axis] =
            view->count[axis] + refinement(view, info) * (info->box[axis] - info->cells[axis]);
    }
    return whole;
}

static void write_shape(FILE *stream, const flue_view *view, const flue_info *info) {
    const Array whole = whole_array(view, info);
    for (int axis = whole.dimensions - 1; axis >= 0; axis--) {
        fprintf(stream, "%s%d", axis == whole.dimensions - 1 ? "[" : ", ", whole.count[axis]);
    }
    fputc(']', stream);
}

/* Returns the FLUE_FIELD_ by which one of a snapshot's fields is set, or -1 if it cannot be. */
static int32_t settable_field(const Scene *scene, int field) {
    if (field == SNAPSHOT_HEIGHT || field == SNAPSHOT_BED) {
        return scene->has_waves ? snapshot_fields[field].id : -1;
    }
    if (field <= FLUE_FIELD_W) {
        return field < scene->dim ? field : -1;
    }
    return field <= FLUE_FIELD_FUEL && !scene->has_waves ? field : -1;
}

/* Lists the fields that a run would write, and those that could be set. */
bool list_fields(Call *call, FILE *reply, Problem *problem) {
    Snapshot snapshot;
    CHECK(take_snapshot(call->session, &snapshot, problem));
    const char *separator = "";
    fputc('{', reply);
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        const FieldValues *values = &snapshot.fields[field];
        const int32_t settable = settable_field(call->session->scene, field);
        if (!values->is_written && settable < 0) {
            continue;
        }
        fprintf(reply, "%s\"%s\": {\"number\": %d, \"is_used\": %d, \"shape\": ", separator,
                snapshot_fields[field].name, field, values->is_written);
        write_shape(reply, &values->view, &snapshot.info);
        if (settable >= 0) {
            const flue_view coarse = view_of(snapshot.sim, settable);
            fputs(", \"shape_to_set\": ", reply);
            write_shape(reply, &coarse, &snapshot.info);
        }
        fputc('}', reply);
        separator = ", ";
    }
    fputc('}', reply);
    return true;
}

static void copy_window(const flue_view *view, const Array *whole) {
    const float scale = (float)view->scale;
    for (int z = 0; z < view->count[2]; z++) {
        for (int y = 0; y < view->count[1]; y++) {
            const int64_t row =
                (int64_t)(view->first[2] + z) * whole->count[1] + view->first[1] + y;
            const float *from = view->data + y * view->stride[1] + z * view->stride[2];
            float *to = whole->values + row * whole->count[0] + view->first[0];
            for (int x = 0; x < view->count[0]; x++) {
                to[x] = scale * from[x];
            }
        }
    }
}

/* `number` is one from list_fields, and `values` starts as zeros. */
bool get_field(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Snapshot snapshot;
    CHECK(take_snapshot(call->session, &snapshot, problem));
    const FieldValues *field = &snapshot.fields[call->number];
    Array whole = whole_array(&field->view, &snapshot.info);
    CHECK(call->size == sizeof(float) * array_size(&whole) ||
          FAIL(problem, "the field has changed its shape"));
    whole.values = call->values;
    for (size_t k = 0; field->ambient != 0 && k < array_size(&whole); k++) {
        whole.values[k] = field->ambient;
    }
    if (field->view.data) {
        copy_window(&field->view, &whole);
    }
    return true;
}

/* `number` is one from list_fields. */
bool set_field(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Play *play = &call->session->play;
    const int32_t field = settable_field(play->scene, call->number);
    const flue_status status =
        flue_set_field(play->sim, field, call->values, call->size / sizeof(float));
    CHECK(play_check(play, status, problem));
    restart_step(play);
    return true;
}

/* Positions, velocities, and two more numbers. */
enum { MAX_COLUMNS = 8 };

typedef struct Points {
    int count;
    int column_count;
    const char *names[MAX_COLUMNS];
    const float *columns[MAX_COLUMNS];
} Points;

static void add_columns(Points *points, const char *name, const float *const *columns, int count) {
    for (int k = 0; k < count; k++) {
        if (columns[k]) {
            points->names[points->column_count] = name;
            points->columns[points->column_count++] = columns[k];
        }
    }
}

/* `section` is the index of a body's, or negative for the particles of all liquids. */
static bool find_points(Play *play, int32_t section, Points *points, Problem *problem) {
    CHECK(show_frame(play, problem));
    const Scene *scene = play->scene;
    if (section < 0) {
        const flue_liquid_view view = liquid_view_of(play_shown(play));
        *points = (Points){.count = view.count};
        add_columns(points, "position", view.position, scene->dim);
        add_columns(points, "velocity", view.velocity, scene->dim);
        add_columns(points, "foam", &view.foam, 1);
        add_columns(points, "liquid", &view.liquid, 1);
        return true;
    }
    *points = (Points){0};
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].section == &scene->document.sections[section] && play->ids[k]) {
            const flue_body_view view = body_view_of(play_shown(play), play->ids[k]);
            points->count = view.count;
            add_columns(points, "position", view.position, scene->dim);
            add_columns(points, "velocity", view.velocity, scene->dim);
            add_columns(points, "age", &view.age, 1);
            add_columns(points, "temperature", &view.temperature, 1);
        }
    }
    return true;
}

/* `number` is as for find_points. Replies with their count, and the name of each column. */
bool count_points(Call *call, FILE *reply, Problem *problem) {
    Points points;
    CHECK(find_points(&call->session->play, call->number, &points, problem));
    fprintf(reply, "[%d", points.count);
    for (int k = 0; k < points.column_count; k++) {
        fprintf(reply, ", \"%s\"", points.names[k]);
    }
    fputc(']', reply);
    return true;
}

/* Copies those columns to `values`, one after another. */
bool get_points(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Points points;
    CHECK(find_points(&call->session->play, call->number, &points, problem));
    const size_t column_size = sizeof(float) * (size_t)points.count;
    CHECK(call->size == column_size * (size_t)points.column_count ||
          FAIL(problem, "the number of points has changed"));
    for (int k = 0; k < points.column_count; k++) {
        memcpy((char *)call->values + column_size * (size_t)k, points.columns[k], column_size);
    }
    return true;
}

/* Replies with the probe's name, the quantity and the value of each column. */
bool read_probes(Call *call, FILE *reply, Problem *problem) {
    Play *play = &call->session->play;
    CHECK(show_frame(play, problem));
    fputc('[', reply);
    for (size_t k = 0; k < play->scene->column_count; k++) {
        const Column *column = &play->scene->columns[k];
        fputs(k ? ", [" : "[", reply);
        write_json_string(reply, column->probe->section->name);
        fprintf(reply, ", \"%s\", ", column->quantity->name);
        write_number(reply, measure(play, column));
        fputc(']', reply);
    }
    fputc(']', reply);
    return true;
}

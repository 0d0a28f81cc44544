/* No call takes a struct that has a NaN, an infinity or a number out of range, in any member or in
 * any list that it points to. The members come from the library's own tables. */
#include "tests/engine/one_of_each.h"

#include "engine/api/params.h"
#include "engine/core/numbers.h"

/* Larger than any struct. */
typedef union AnyStruct {
    max_align_t alignment;
    char bytes[1024];
} AnyStruct;

static flue_shape shape;
static flue_emitter emitter;
static flue_obstacle obstacle;
static flue_force force;
static flue_tap tap;
static flue_drain drain;
static flue_body body;
static flue_error error;

static int fill_defaults(void **state) {
    flue_shape_init(&shape);
    flue_emitter_init(&emitter);
    flue_obstacle_init(&obstacle);
    flue_force_init(&force);
    flue_tap_init(&tap);
    flue_drain_init(&drain);
    flue_body_init(&body);
    return 0;
}

static flue_status create_with(const flue_grid *grid, const flue_settings *settings,
                               const flue_host *host) {
    const flue_grid small = grid_of(2, 2, 0);
    flue_sim *sim = NULL;
    const flue_status status =
        flue_create(grid ? grid : &small, settings, host ? host : &modest_host, &sim, &error);
    assert_int_equal(sim != NULL, status == FLUE_OK);
    flue_destroy(sim);
    return status;
}

static flue_status load_with(flue_sim *sim, const flue_host *host) {
    const Snapshot saved = take_snapshot(sim);
    flue_sim *copy = NULL;
    const flue_status status = flue_load(saved.data, saved.size, host, &copy, NULL, NULL, &error);
    flue_destroy(copy);
    free(saved.data);
    return status;
}

/* Each call that takes a struct of parameters, as (name, FLUE_STRUCT_, call on `sim` with `given`).
 */
/* clang-format off */
#define EACH_CALL(X) \
    X(create_grid, GRID, create_with(given, NULL, NULL)) \
    X(create_settings, SETTINGS, create_with(NULL, given, NULL)) \
    X(create_host, HOST, create_with(NULL, NULL, given)) \
    X(load_host, HOST, load_with(sim, given)) \
    X(set_settings, SETTINGS, flue_set_settings(sim, given)) \
    X(emitter_shape, SHAPE, flue_add_emitter(sim, given, &emitter, NULL)) \
    X(obstacle_shape, SHAPE, flue_add_obstacle(sim, given, &obstacle, NULL)) \
    X(force_shape, SHAPE, flue_add_force(sim, given, &force, NULL)) \
    X(tap_shape, SHAPE, flue_add_tap(sim, given, &tap, NULL)) \
    X(drain_shape, SHAPE, flue_add_drain(sim, given, &drain, NULL)) \
    X(body_source, SHAPE, flue_add_body(sim, given, &body, NULL)) \
    X(set_shape, SHAPE, flue_set_shape(sim, OBSTACLE, given)) \
    X(set_source, SHAPE, flue_set_shape(sim, PARTICLES, given)) \
    X(deform, SHAPE, flue_deform(sim, OBSTACLE, given)) \
    X(deform_source, SHAPE, flue_deform(sim, PARTICLES, given)) \
    X(pour, SHAPE, flue_pour(sim, given, 0, NULL)) \
    X(add_emitter, EMITTER, flue_add_emitter(sim, &shape, given, NULL)) \
    X(set_emitter, EMITTER, flue_set_emitter(sim, EMITTER, given)) \
    X(add_obstacle, OBSTACLE, flue_add_obstacle(sim, &shape, given, NULL)) \
    X(set_obstacle, OBSTACLE, flue_set_obstacle(sim, OBSTACLE, given)) \
    X(add_force, FORCE, flue_add_force(sim, &shape, given, NULL)) \
    X(set_force, FORCE, flue_set_force(sim, FORCE, given)) \
    X(paint, STROKE, flue_paint(sim, given)) \
    X(add_body, BODY, flue_add_body(sim, &shape, given, NULL)) \
    X(set_body, BODY, flue_set_body(sim, PARTICLES, given)) \
    X(add_liquid, LIQUID, flue_add_liquid(sim, given, NULL)) \
    X(set_liquid, LIQUID, flue_set_liquid(sim, 0, given)) \
    X(add_tap, TAP, flue_add_tap(sim, &shape, given, NULL)) \
    X(set_tap, TAP, flue_set_tap(sim, TAP, given)) \
    X(add_drain, DRAIN, flue_add_drain(sim, &shape, given, NULL)) \
    X(set_drain, DRAIN, flue_set_drain(sim, DRAIN, given)) \
    X(set_waves, WAVES, flue_set_waves(sim, given))

#define DEFINE_CALL(name, which, call) \
    static flue_status name(flue_sim *sim, const void *given) { return call; }
EACH_CALL(DEFINE_CALL)
/* clang-format on */

typedef flue_status Function(flue_sim *sim, const void *given);

typedef struct Call {
    const char *name;
    int32_t which;
    Function *function;
} Call;

#define LIST_CALL(name, which, call) {#name, FLUE_STRUCT_##which, name},
static const Call calls[] = {EACH_CALL(LIST_CALL)};

static AnyStruct sound_struct(int32_t which) {
    AnyStruct any;
    assert_true(struct_info(which)->size <= sizeof any);
    OK(flue_init(which, &any, struct_info(which)->size));
    if (which == FLUE_STRUCT_GRID) {
        *(flue_grid *)&any = grid_of(2, 2, 2);
    }
    return any;
}

static void expect_refusal(flue_sim *sim, const Call *call, const void *given, const char *name) {
    *error.message = 0;
    const flue_status status = call->function(sim, given);
    const char *message = *error.message ? error.message : flue_message(sim);
    if (status != FLUE_ERROR_ARGUMENT || !strstr(message, name)) {
        fail_msg("%s, with a bad %s, gave %d: %s", call->name, name, status, message);
    }
}

static void check_member(flue_sim *sim, const Call *call, const flue_param *param) {
    const float floats[] = {NAN, INFINITY, -INFINITY, nextafterf((float)param->max, INFINITY),
                            (float)(param->min - 1 - fabs(param->min))};
    const int32_t integers[] = {INT32_MIN, -1,
                                param->max < INT32_MAX ? (int32_t)param->max + 1 : -1};
    const bool is_float = param->type >= FLUE_TYPE_FLOAT;
    for (size_t offset = 0; offset < param_size(param); offset += sizeof(float)) {
        for (int k = 0; k < (is_float ? COUNT_OF(floats) : COUNT_OF(integers)); k++) {
            AnyStruct any = sound_struct(call->which);
            memcpy(any.bytes + param->offset + offset,
                   is_float ? (const void *)&floats[k] : &integers[k], sizeof(float));
            expect_refusal(sim, call, &any, param->name);
        }
    }
}

static void check_call(const Call *call, int nz) {
    flue_sim *sim = call->which == FLUE_STRUCT_WAVES ? create(grid_of(2, 2, 0), NULL, &modest_host)
                                                     : create_one_of_each(nz);
    const Snapshot before = take_snapshot(sim);
    for (int index = 0; flue_get_param(call->which, index); index++) {
        check_member(sim, call, flue_get_param(call->which, index));
    }
    expect_refusal(sim, call, &(AnyStruct){0}, "_init"); /* as if that was forgotten */
    assert_unchanged(sim, before);

    const AnyStruct sound = sound_struct(call->which);
    OK(call->function(sim, &sound)); /* so the bad member was the cause of each refusal */
    flue_destroy(sim);
}

TEST(no_member_of_any_struct_takes_nan_infinity_or_a_number_out_of_range) {
    for (int32_t which = 0; struct_info(which); which++) {
        bool is_checked = false;
        for (const Call *call = calls; call < calls + COUNT_OF(calls); call++) {
            if (call->which == which) {
                check_call(call, 0);
                check_call(call, 2);
                is_checked = true;
            }
        }
        assert_int_equal(is_checked, flue_get_param(which, 0) != NULL);
    }
}

/* Spoils each of some floats that `given` points to, in turn, for each call that takes its kind,
 * or for `only` that one. */
static void check_list(flue_sim *sim, int32_t which, Function *only, const void *given, float *list,
                       int count) {
    const float bad[] = {NAN, INFINITY, -INFINITY};
    const Snapshot before = take_snapshot(sim);
    for (const Call *call = calls; call < calls + COUNT_OF(calls); call++) {
        const bool reads_lists = only ? call->function == only : call->which == which;
        for (int k = 0; reads_lists && k < count * COUNT_OF(bad); k++) {
            const float sound = list[k % count];
            list[k % count] = bad[k / count];
            expect_refusal(sim, call, given, "");
            list[k % count] = sound;
        }
    }
    assert_unchanged(sim, before);
}

TEST(nor_does_any_list_that_a_struct_points_to) {
    flue_sim *sim = create_one_of_each(2);
    float samples[8] = {-1, 1, 1, 1, 1, 1, 1, 1}, velocities[8][3] = {0};
    flue_shape field = shape;
    field.kind = FLUE_SHAPE_FIELD;
    field.sample_counts[0] = field.sample_counts[1] = field.sample_counts[2] = 2;
    field.samples = samples;
    field.velocities = velocities[0];
    OK(set_shape(sim, &field));
    OK(set_source(sim, &field));
    check_list(sim, FLUE_STRUCT_SHAPE, NULL, &field, samples, 8);
    check_list(sim, FLUE_STRUCT_SHAPE, deform, &field, velocities[7], 3);
    OK(deform(sim, &field));

    float curve_points[6] = {0, 0, 0, 1, 1, 1};
    flue_force curve = force;
    curve.kind = FLUE_FORCE_CURVE;
    curve.point_count = 2;
    curve.points = curve_points;
    check_list(sim, FLUE_STRUCT_FORCE, NULL, &curve, curve_points, 6);
    OK(set_force(sim, &curve));

    flue_point points[2] = {{.position = {0.2f, 0.5f, 0.5f}}, {.position = {0.4f, 0.5f, 0.5f}}};
    flue_spring spring = {.ends = {0, 1}, .length = 0.2f, .share = 1};
    flue_body rope = body;
    rope.kind = FLUE_BODY_SPRINGS;
    rope.point_count = 2;
    rope.points = points;
    rope.spring_count = 1;
    rope.springs = &spring;
    check_list(sim, FLUE_STRUCT_BODY, add_body, &rope, points[1].position, 3);
    check_list(sim, FLUE_STRUCT_BODY, add_body, &rope, points[1].velocity, 3);
    check_list(sim, FLUE_STRUCT_BODY, add_body, &rope, &spring.length, 1);
    check_list(sim, FLUE_STRUCT_BODY, add_body, &rope, &spring.share, 1);
    OK(add_body(sim, &rope));
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_member_of_any_struct_takes_nan_infinity_or_a_number_out_of_range),
        cmocka_unit_test(nor_does_any_list_that_a_struct_points_to)};
    return cmocka_run_group_tests(tests, fill_defaults, NULL);
}

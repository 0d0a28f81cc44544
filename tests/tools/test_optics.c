/* The optics of gas and the text of ramps, against quadrature and values worked by hand. */
#include "tests/support.h"
#include "tools/lib/render/optics.h"
#include "tools/lib/render/tone_curve.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"

static Look default_look(void) {
    Scene scene = {0};
    scene_defaults(&scene);
    return scene.look;
}

static void set_ramp(Look *look, const char *name, const char *text) {
    flue_settings settings;
    Problem problem;
    const Key key = live_key(name, &settings, look);
    assert_true(parse_ramp(key.param, text, (Ramp *)((char *)look + key.param->offset), &problem));
}

/* For fuel that burns at a rate of 10 a second. */
static const Material *material_for(const Look *look) {
    static FlameTable blackbody;
    static Material material;
    flame_table_fill(&blackbody);
    material_prepare(&material, look, &blackbody, 10);
    return &material;
}

TEST(one_step_across_a_sheet_gathers_the_light_of_many_small_ones) {
    const Look look = default_look();
    const Material *material = material_for(&look);
    enum { STEPS = 2000 };
    uint64_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        const float from = uniform(&seed, 0, 3), to = uniform(&seed, 0, 20);
        double mean = 0;
        for (int k = 0; k < STEPS; k++) {
            const float burn_rate = mix(from, to, ((float)k + 0.5f) / (float)STEPS);
            mean += (double)flame_of(material, 1400, burn_rate)[CHANNEL_RED] / (double)STEPS;
        }
        NEAR(flame_along(material, 1400, to, from)[CHANNEL_RED], mean, 1e-3 * mean);
    }
}

TEST(a_sheet_lies_where_its_fuel_is_left_and_nowhere_else) {
    Look look = default_look();
    look.sheets = 9;
    look.sheet_fuel = 0.2f;
    const Material *material = material_for(&look);
    const double plain = flame_of(material, 1400, 0)[CHANNEL_RED];
    NEAR(flame_of(material, 1400, 2)[CHANNEL_RED] / plain, 10, 1e-3);
    NEAR(flame_of(material, 1400, 0.6f)[CHANNEL_RED] / plain, 1, 0.01);
    NEAR(flame_of(material, 1400, 6)[CHANNEL_RED] / plain, 1, 0.01);
    NEAR(flame_of(material, 1400, 1e30f)[CHANNEL_RED] / plain, 1, 0.01);
}

TEST(smoke_ramps_are_straight_between_stops_and_held_at_the_ends) {
    Look look = default_look();
    look.opacity = 2;
    look.smoke_color[0] = look.smoke_color[1] = look.smoke_color[2] = 0.5f;
    set_ramp(&look, "render.smoke_color_ramp", "1: 1 0 0 | 3: 0 1 0 | 4: 0 0 1");
    set_ramp(&look, "render.smoke_opacity_ramp", "0.5: 0.2 | 2.5: 1");
    const Material *material = material_for(&look);
    /* The density, and then the scattering in three colours and the extinction. */
    const float rows[][5] = {{0.25f, 0.05f, 0, 0, 0.1f},
                             {1.5f, 0.675f, 0.225f, 0, 1.8f},
                             {3.5f, 0, 1.75f, 1.75f, 7},
                             {9, 0, 0, 9, 18}};
    for (int k = 0; k < COUNT_OF(rows); k++) {
        const float density = rows[k][0];
        const rgba smoke = smoke_of(material, (rgba){density, density, density, density}, 0, 0);
        for (int channel = 0; channel < 4; channel++) {
            NEAR(smoke[channel], rows[k][1 + channel], 1e-5);
        }
        NEAR(smoke_extinction(material, density), rows[k][4], 1e-5);
    }
}

TEST(more_light_never_darkens_a_channel_and_faint_light_is_unchanged) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 50; trial++) {
        const rgba hue = {uniform(&seed, 0, 1), uniform(&seed, 0, 1), uniform(&seed, 0, 1), 0};
        rgba before = film_response(hue * 1e-4f);
        NEAR(before[CHANNEL_GREEN], 1e-4 * hue[CHANNEL_GREEN], 1e-7);
        for (int stops = -12; stops < 60; stops++) {
            const rgba after = film_response(hue * exp2f((float)stops));
            for (int channel = 0; channel < 3; channel++) {
                WITHIN_RANGE(after[channel], before[channel], FLT_MAX);
            }
            before = after;
        }
    }
}

/* A recording writes a changed ramp in this way. */
TEST(any_ramp_reads_back_from_its_text_to_the_bit) {
    uint64_t seed = 3;
    flue_settings settings;
    for (int count = 0; count <= MAX_RAMP_STOPS; count++) {
        Look look = default_look(), copy = look;
        set_ramp(&copy, "render.flame_color_ramp", "1: 1 | 2: 0 | 3: 1");
        Ramp *ramp = &look.flame_color_ramp;
        for (; ramp->count < count; ramp->count++) {
            RampStop *stop = &ramp->stops[ramp->count];
            stop->position = ((float)ramp->count + uniform(&seed, 0, 0.9f)) * 1e-7f;
            for (int channel = 0; channel < 3; channel++) {
                stop->value[channel] = uniform(&seed, 0, 1e-6f);
            }
        }
        const flue_param *param = live_key("render.flame_color_ramp", &settings, &look).param;
        char text[2048];
        format_ramp(param, ramp, text, sizeof text);
        set_ramp(&copy, "render.flame_color_ramp", text);
        assert_memory_equal(&copy.flame_color_ramp, ramp, sizeof *ramp);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_step_across_a_sheet_gathers_the_light_of_many_small_ones),
        cmocka_unit_test(a_sheet_lies_where_its_fuel_is_left_and_nowhere_else),
        cmocka_unit_test(smoke_ramps_are_straight_between_stops_and_held_at_the_ends),
        cmocka_unit_test(more_light_never_darkens_a_channel_and_faint_light_is_unchanged),
        cmocka_unit_test(any_ramp_reads_back_from_its_text_to_the_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

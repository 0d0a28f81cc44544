/* A recording holds what the user did to a scene, and leaves out what its keyframes did. */
#include "tests/support.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/recording.h"
#include "tools/lib/scene_file/schema.h"

#include <string.h>
#include <unistd.h>

static const char scene_text[] = "[grid]\ncells = 12 12\n"
                                 "[fluid]\ndensity_decay = 0: 0 | 1: 9\ncooling = 0: 0 | 1: 9\n"
                                 "[emitter a]\ncenter = 0.5 0.5\ndensity_rate = 1\n"
                                 "temperature_rate = 0: 0 | 1: 900\n"
                                 "[probe p]\nposition = 0: 0 0 | 1: 1 1\nmeasure = u v\n"
                                 "[render]\nexposure = 0: 0 | 1: 6\nglow = 0: 0 | 1: 6\n";

static void play_frames(Play *play, Recording *recording, int frames) {
    Problem problem;
    for (int frame = 0; frame < frames; frame++) {
        assert_true(!recording || record_changes(recording, play, &problem));
        assert_true(play_frame(play, &problem));
    }
}

TEST(a_slider_ends_the_keyframes_of_its_own_key_and_the_replay_agrees) {
    Problem problem;
    Scene scene, recorded;
    Play play, replay;
    Recording recording;
    const Bytes text = {.data = (unsigned char *)scene_text, .size = strlen(scene_text)};
    assert_true(scene_parse(&scene, "test", &text, (Overrides){0}, &problem));
    assert_true(play_start(&play, &scene, NULL, &problem));
    assert_true(recording_start(&recording, &play, &problem));
    play_frames(&play, &recording, 3);
    assert_int_equal(recording.count, 0);

    flue_settings settings = settings_of(play.sim);
    settings.density_decay = 2;
    OK(flue_set_settings(play.sim, &settings));
    play.look.glow = 0;
    play_frames(&play, &recording, 3);
    assert_int_equal(recording.count, 1);
    NEAR(settings_of(play.sim).density_decay, 2, 0);
    NEAR(settings_of(play.sim).cooling, 9 * 5.5 / 60, 1e-6);
    assert_false(is_keyframed(&play, library_param(FLUE_STRUCT_SETTINGS, "density_decay")));

    char path[] = "/tmp/flue-recording-XXXXXX";
    close(mkstemp(path));
    assert_true(recording_save(&recording, &play, path, &problem));
    assert_true(scene_load(&recorded, path, (Overrides){0}, &problem));
    unlink(path);
    assert_true(play_start(&replay, &recorded, NULL, &problem));
    play_frames(&replay, NULL, 6);
    assert_int_equal(hash_of(replay.sim), hash_of(play.sim));
    NEAR(replay.look.glow, 0, 0);
    assert_true(recorded.column_count == 2 && recorded.probes[0].tracks.count == 1);
    NEAR(replay.look.exposure, 0.6, 1e-6);

    recording_free(&recording);
    play_stop(&play);
    play_stop(&replay);
    scene_free(&scene);
    scene_free(&recorded);
}

TEST(a_play_has_room_for_keyframes_on_every_setting) {
    Scene scene = {0};
    int count = 0;
    for (const SectionType *type = section_types; type->item_kind == NOT_AN_ITEM; type++) {
        count += keys_of(type, &scene, NULL).count;
    }
    WITHIN_RANGE(count, 1, (double)MAX_SCENE_TRACKS);
}

TEST(names_that_need_quotes_keep_them_in_a_recording) {
    static const char quoted[] = "[grid]\ncells = 8 8\n[emitter \"Burner #1\"]\ndensity = 1\n"
                                 "[emitter \"Burner #2\"]\ndensity = 2\n";
    Problem problem;
    Scene scene, recorded;
    Play play;
    Recording recording;
    const Bytes text = {.data = (unsigned char *)quoted, .size = strlen(quoted)};
    assert_true(scene_parse(&scene, "test", &text, (Overrides){0}, &problem));
    assert_true(play_start(&play, &scene, NULL, &problem));
    assert_true(recording_start(&recording, &play, &problem));
    Item move;
    item_defaults(&move, ITEM_MOVE);
    assert_true(record_item(&recording, &play, &move, play.ids[1], 0, &problem));

    assert_true(recording_save(&recording, &play, "quoted_names.ini", &problem));
    assert_true(scene_load(&recorded, "quoted_names.ini", (Overrides){0}, &problem));
    assert_int_equal(remove("quoted_names.ini"), 0);
    assert_int_equal(recorded.count, 3);
    assert_string_equal(recorded.items[recorded.items[2].target_index].section->name, "Burner #2");

    recording_free(&recording);
    play_stop(&play);
    scene_free(&recorded);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_need_quotes_keep_them_in_a_recording),
        cmocka_unit_test(a_slider_ends_the_keyframes_of_its_own_key_and_the_replay_agrees),
        cmocka_unit_test(a_play_has_room_for_keyframes_on_every_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The keyframes of a scene's settings, waves and look. keyed_items.c plays those of its items. */
#include "tools/lib/playback/keyed_items.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"

#include <string.h>

#define SETTINGS offsetof(Scene, settings)
#define WAVES offsetof(Scene, waves)
#define LOOK offsetof(Scene, look)

static size_t index_of(const Play *play, const Track *track) {
    return (size_t)(track - play->scene->tracks.list);
}

/* Whether a track belongs to the struct at this offset in the scene, and has not ended. */
static bool is_playing(const Play *play, const Track *track, size_t struct_offset) {
    return track->struct_offset == struct_offset && !play->keyed.has_ended[index_of(play, track)];
}

static void apply_to_next_step(const Play *play, size_t struct_offset, void *data) {
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, struct_offset)) {
            apply_track_to_next_step(play, track, data);
        }
    }
}

static bool any_differs(const Play *play, size_t struct_offset, const void *data,
                        const void *other_data) {
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, struct_offset) &&
            values_differ(track->param, data, other_data)) {
            return true;
        }
    }
    return false;
}

static void copy_values(const Play *play, size_t struct_offset, const void *from, void *to) {
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, struct_offset)) {
            const size_t offset = track->param->offset;
            memcpy((char *)to + offset, (const char *)from + offset,
                   sizeof(float) * (size_t)track_components(track));
        }
    }
}

flue_settings starting_settings(const Play *play) {
    flue_settings settings = play->scene->settings;
    apply_to_next_step(play, SETTINGS, &settings);
    return settings;
}

flue_waves starting_waves(const Play *play) {
    flue_waves waves = play->scene->waves;
    apply_to_next_step(play, WAVES, &waves);
    return waves;
}

void end_keyframes_of_change(Play *play, const Section *section) {
    for (size_t e = 0; e < section->count && play->scene->tracks.count > 0; e++) {
        const Key key = live_key(section->entries[e].key, NULL, NULL);
        FOR_TRACKS (track, &play->scene->tracks) {
            play->keyed.has_ended[index_of(play, track)] |= track->param == key.param;
        }
    }
}

static void end_those_that_differ(Play *play, size_t struct_offset, const void *data,
                                  const void *keyed_data) {
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, struct_offset)) {
            play->keyed.has_ended[index_of(play, track)] =
                values_differ(track->param, data, keyed_data);
        }
    }
}

void end_overridden_keyframes(Play *play) {
    const flue_settings settings = settings_of(play->sim);
    end_those_that_differ(play, SETTINGS, &settings, &play->keyed.settings);
    end_those_that_differ(play, LOOK, &play->look, &play->keyed.look);
}

bool is_keyframed(const Play *play, const flue_param *param) {
    FOR_TRACKS (track, &play->scene->tracks) {
        if (track->param == param) {
            return is_playing(play, track, track->struct_offset);
        }
    }
    return false;
}

void copy_keyframed_values(const Play *play, flue_settings *settings, Look *look) {
    copy_values(play, SETTINGS, &play->keyed.settings, settings);
    copy_values(play, LOOK, &play->keyed.look, look);
}

void play_look_keyframes(Play *play) {
    const double now = play_film_time(play);
    end_those_that_differ(play, LOOK, &play->look, &play->keyed.look);
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, LOOK)) {
            track_apply_to_step(track, 0, now, now, &play->look);
        }
    }
    play->keyed.look = play->look;
}

Look mean_look(const Play *play) {
    Look look = play->look;
    FOR_TRACKS (track, &play->scene->tracks) {
        if (is_playing(play, track, LOOK) && strcmp(track->param->section, "render") == 0) {
            track_apply(track, 0, play_film_time(play), &look);
        }
    }
    return look;
}

void start_keyframes(Play *play) {
    play->keyed.settings = settings_of(play->sim);
    play->keyed.look = play->look;
    play_look_keyframes(play);
}

/* The library is called only if a keyframed value differs from the one that it has. */
static bool update_settings(Play *play, const flue_settings *settings, Problem *problem) {
    const flue_settings before = settings_of(play->sim);
    if (any_differs(play, SETTINGS, settings, &before)) {
        CHECK(play_check_room(play, flue_set_settings(play->sim, settings), problem));
    }
    play->keyed.settings = *settings;
    return true;
}

static bool play_waves(Play *play, Problem *problem) {
    flue_waves before;
    flue_waves_init(&before);
    CHECK(play_check(play, flue_get_waves(play->sim, &before), problem));
    flue_waves waves = before;
    apply_to_next_step(play, WAVES, &waves);
    return !any_differs(play, WAVES, &waves, &before) ||
           play_check(play, flue_set_waves(play->sim, &waves), problem);
}

bool play_keyframes(Play *play, Problem *problem) {
    if (play->scene->tracks.count > 0) {
        end_overridden_keyframes(play);
        flue_settings settings = settings_of(play->sim);
        apply_to_next_step(play, SETTINGS, &settings);
        CHECK(update_settings(play, &settings, problem));
        CHECK(!play->scene->has_waves || play_waves(play, problem));
    }
    return update_keyed_items(play, FOR_NEXT_STEP, problem);
}

bool play_strongest_values(Play *play, Problem *problem) {
    flue_settings settings = settings_of(play->sim);
    copy_values(play, SETTINGS, &play->scene->settings, &settings);
    return update_settings(play, &settings, problem) &&
           update_keyed_items(play, STRONGEST, problem);
}

/* Changes to a running scene. Python appends a section to the scene's text for each, so there is
 * always a scene file that a checkpoint belongs to.
 *
 * An event such as a [move] is played at once, and the play's own scene stays as it is, since a
 * script may make one in every frame. Anything else moves the play to a scene that is parsed from
 * the longer text. Sections are only ever appended, so each keeps its index. */
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/sequences.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/python/call.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One of the scene's own items may have been applied up to half a step early. An edit then takes
 * that time, so that it still comes after that item in a replay. */
static double time_of_edit(const Play *play) {
    const double now = play_take_time(play);
    return play->next_item ? MAX(now, play->scene->items[play->next_item - 1].seconds) : now;
}

/* Applies the items that a replay would apply before an edit. */
static bool play_until_edit(Play *play, Problem *problem) {
    return play_until(play, nextafter(time_of_edit(play), INFINITY), problem);
}

bool event_time(Call *call, FILE *reply, Problem *problem) {
    (void)problem;
    write_number(reply, time_of_edit(&call->session->play));
    return true;
}

static size_t section_index(const Scene *scene, const Section *section) {
    return (size_t)(section - scene->document.sections);
}

/* Returns the scene's count of items if no item has that section. */
static size_t item_index(const Scene *scene, const Section *section) {
    size_t index = 0;
    while (index < scene->count && scene->items[index].section != section) {
        index++;
    }
    return index;
}

static size_t last_item_index(const Scene *scene) {
    return item_index(scene, &scene->document.sections[scene->document.count - 1]);
}

/* `scene` is the event's own. `rotation` is for a move, or NULL. */
static bool apply_event(Play *play, const Scene *scene, const float *rotation, Problem *problem) {
    Item event = scene->items[last_item_index(scene)];
    flue_id target = 0;
    CHECK(play_until_edit(play, problem));
    if (takes_target(event.kind)) {
        const Section *named = scene->items[event.target_index].section;
        named = find_named_section(&play->scene->document, named->kind, named->name);
        event.target_index = item_index(play->scene, named);
        target = play->ids[event.target_index];
        CHECK(target || REJECT(problem, "[%s %s] has been removed", named->kind, named->name));
    }
    const bool ok =
        rotation ? play_check(play, flue_move(play->sim, target, event.to, rotation), problem)
                 : play_item(play, &event, target, NULL, problem);
    return ok || add_location(&scene->document, event.section, NULL, problem);
}

/* `text` is a scene that has the play's objects, and ends with the event. `values` may hold the
 * three angles that a move turns to. */
bool play_event(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Play *play = &call->session->play;
    Scene scene;
    const bool ok = parse_text(&scene, call->text, play->scene->folder, problem) &&
                    apply_event(play, &scene, call->values, problem);
    scene_free(&scene);
    if (ok) {
        restart_step(play);
    }
    return ok;
}

static bool has_keyed_liquid(const Scene *scene) {
    for (int k = 0; k < scene->liquid_count; k++) {
        if (has_keyed_material(scene->liquids[k])) {
            return true;
        }
    }
    return false;
}

/* The simulation numbers liquids as they come, and a scene by their times. Keyframes need the two
 * to agree, and a new liquid may come between others. */
static bool check_addition(const Play *play, const Scene *scene, const Item *item,
                           Problem *problem) {
    if (item->time && item->seconds < time_of_edit(play)) {
        set_problem(problem, WRONG_INPUT, "that has passed; it is %.9g s", time_of_edit(play));
        return add_location(&scene->document, item->section, item->time, problem);
    }
    if (takes_material(item->kind) && has_keyed_liquid(scene)) {
        set_problem(problem, WRONG_INPUT,
                    "it cannot be added during the run, since a liquid's material has keyframes");
        return add_location(&scene->document, item->section, NULL, problem);
    }
    return true;
}

/* Gives `next` the ids of the items that both scenes have. Of the other items, events have been
 * played already, and `added` is done too unless its time is still to come. */
static bool carry_items_over(const Play *play, Play *next, const Item *added, Problem *problem) {
    const Scene *old = play->scene, *scene = next->scene;
    flue_id *ids_by_section = allocate(old->document.count, sizeof(flue_id), problem);
    CHECK(ids_by_section);
    for (size_t k = 0; k < old->count; k++) {
        ids_by_section[section_index(old, old->items[k].section)] = play->ids[k];
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        const size_t section = section_index(scene, item->section);
        if (section < old->document.count) {
            next->ids[k] = ids_by_section[section];
        } else if (item != added || item->seconds <= time_of_edit(play)) {
            next->next_item++;
        }
    }
    free(ids_by_section);
    if (play->first_held_pour) {
        next->first_held_pour =
            &scene->document.sections[section_index(old, play->first_held_pour)];
    }
    return true;
}

/* New sections can change the look's defaults, as a first liquid does. So the look is made again,
 * as it would be on resuming. */
static bool restore_look(Play *play, Problem *problem) {
    const Scene *scene = play->scene;
    play->look = scene->look;
    for (const Item *item = scene->items; item < scene->items + play->next_item; item++) {
        if (item->kind == ITEM_CHANGE) {
            flue_settings unused = scene->settings;
            CHECK(scene_change(scene, item->section, &unused, &play->look, problem));
        }
    }
    start_keyframes(play);
    return true;
}

static bool carry_tally_over(const Play *play, Play *next, Problem *problem) {
    const size_t count = next->scene->column_count;
    if (count > 0) {
        next->tally.sums = allocate(count, sizeof(double), problem);
        CHECK(next->tally.sums);
    }
    if (count > 0 && count == play->scene->column_count) {
        memcpy(next->tally.sums, play->tally.sums, count * sizeof(double));
    }
    return true;
}

/* `next` starts as a copy of the play, with the new scene and no arrays. */
static bool fill_play(const Play *play, Play *next, bool adds, Problem *problem) {
    const Scene *scene = next->scene;
    CHECK(scene->document.count >= play->scene->document.count + adds ||
          FAIL(problem, "an earlier failure has left the scene without one of its sections"));
    const size_t index = adds ? last_item_index(scene) : scene->count; /* a probe is no item */
    const Item *added = index < scene->count ? &scene->items[index] : NULL;
    CHECK(!added || check_addition(play, scene, added, problem));
    next->ids = allocate(scene->count, sizeof(flue_id), problem);
    CHECK(next->ids && carry_items_over(play, next, added, problem));
    CHECK(carry_tally_over(play, next, problem));
    CHECK(open_sequences(next, problem) && restore_look(next, problem));
    return !added || index >= next->next_item ||
           play_item(next, added, next->ids[added->target_index], &next->ids[index], problem) ||
           add_location(&scene->document, added->section, NULL, problem);
}

/* A failure leaves the session with the scene that it had. */
static bool move_to_scene(Session *session, const char *text, bool adds, Problem *problem) {
    Play *play = &session->play;
    Scene *scene = allocate(1, sizeof *scene, problem);
    CHECK(scene);
    Play next = *play;
    next.scene = scene;
    next.ids = NULL;
    next.is_cropped = NULL;
    next.sequences = NULL;
    next.sequence_count = 0;
    next.tally.sums = NULL;
    const bool ok = parse_text(scene, text, play->scene->folder, problem) &&
                    fill_play(play, &next, adds, problem);
    Play dropped = ok ? *play : next;
    Scene *dropped_scene = ok ? session->scene : scene;
    if (ok) {
        *play = next;
        session->scene = scene;
        session->knows_used_fields = false;
    }
    dropped.sim = dropped.ahead = NULL; /* the two plays share these */
    play_stop(&dropped);
    scene_free(dropped_scene);
    free(dropped_scene);
    return ok;
}

/* `text` is the whole scene, with the events that have been played. */
bool catch_up(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    return move_to_scene(call->session, call->text, false, problem);
}

/* The same, but its last section is new. */
bool add_section(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Play *play = &call->session->play;
    CHECK(play_until_edit(play, problem));
    CHECK(move_to_scene(call->session, call->text, true, problem));
    restart_step(play);
    return true;
}

/* `number` is the index of the object's section. `text` is the whole scene, in which that section
 * stays, for the events that have acted on it. */
bool remove_object(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Play *play = &call->session->play;
    CHECK(play_until_edit(play, problem));
    const Scene *scene = play->scene;
    const Section *section = &scene->document.sections[call->number];
    size_t index = item_index(scene, section);
    if (index == scene->count || !play->ids[index]) {
        return REJECT(problem, "[%s %s] is not in the simulation", section->kind, section->name);
    }
    for (const Item *item = scene->items + play->next_item; item < scene->items + scene->count;
         item++) {
        if (takes_target(item->kind) && item->target_index == index) {
            set_problem(problem, WRONG_INPUT, "it is still to come, so its target must stay");
            return add_location(&scene->document, item->section, NULL, problem);
        }
    }
    CHECK(move_to_scene(call->session, call->text, false, problem));
    index = item_index(play->scene, &play->scene->document.sections[call->number]);
    CHECK(play_check(play, flue_remove(play->sim, play->ids[index]), problem));
    play->ids[index] = 0;
    restart_step(play);
    return true;
}

#include "viewer/keyboard.h"

#include "tools/lib/formats/png.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/words.h"
#include "viewer/brush.h"
#include "viewer/settings.h"
#include "viewer/stepping.h"

#include <string.h>

#define SLICE_STEP 0.02f /* of the grid, for each press */

/* Each is the other's reciprocal, so that one press undoes the other. */
#define STIFFER_FACTOR 1.25f
#define SOFTER_FACTOR 0.8f

enum { FILE_NAME_SIZE = 64 };

/* Opens the next built-in scene (1) or the previous (-1). A scene file counts as the first. */
static void open_adjacent_scene(Viewer *viewer, int direction) {
    const int count = builtin_scene_count();
    if (count == 0) {
        return;
    }
    int current = 0;
    for (int k = 0; k < count; k++) {
        if (strcmp(builtin_scenes[k].name, viewer->session.scene_name) == 0) {
            current = k;
        }
    }
    viewer_open_scene(viewer, builtin_scenes[(current + count + direction) % count].name);
}

/* Finds the first of STEM-001.EXTENSION, STEM-002.EXTENSION and so on that does not exist. */
static void find_unused_name(char name[FILE_NAME_SIZE], const char *stem, const char *extension) {
    int number = 0;
    do {
        number++;
        snprintf(name, FILE_NAME_SIZE, "%s-%03d.%s", stem, number, extension);
    } while (path_exists(name));
}

static void save_picture(Viewer *viewer) {
    const Canvas *picture = &viewer->window.picture;
    const Bitmap bitmap = {
        .width = picture->width, .height = picture->height, .depth = 8, .pixels = picture->pixels};
    char name[FILE_NAME_SIZE];
    find_unused_name(name, "flue", "png");
    const bool ok = png_save(name, &bitmap, &viewer->notice);
    viewer_finish_action(viewer, ok);
    if (ok) {
        viewer_notify(viewer, "saved %s", name);
    }
}

static void save_recording(Viewer *viewer) {
    char name[FILE_NAME_SIZE];
    find_unused_name(name, "recording", "ini");
    const bool ok = session_save_recording(&viewer->session, name, &viewer->notice);
    viewer_finish_action(viewer, ok);
    if (ok) {
        const bool is_full = viewer->session.run->recording.full_at_frame >= 0;
        viewer_notify(viewer, "saved %s%s", name, is_full ? ", cut off at its size limit" : "");
    }
}

static void save_scene(Viewer *viewer) {
    char name[FILE_NAME_SIZE];
    find_unused_name(name, "scene", "ini");
    const bool ok = session_save_scene(&viewer->session, name, &viewer->notice);
    viewer_finish_action(viewer, ok);
    if (ok) {
        viewer_notify(viewer, "saved %s", name);
    }
}

/* Says how many tunings it has kept, since they are not in the scene's file. */
static void reset(Viewer *viewer) {
    viewer_open_scene(viewer, viewer->session.scene_name);
    const int count = (int)viewer->session.tunings.count;
    if (count > 0 && viewer->notice_until == 0) {
        viewer_notify(viewer, "kept %d tuned key%s; w saves, and d drops", count, plural(count));
    }
}

static void choose_next(Viewer *viewer) {
    if (!chosen_object(&viewer->session)) {
        viewer_notify(viewer, "the scene has no emitter and no force");
        return;
    }
    if (viewer->shows_panel && viewer->page == PAGE_OBJECT) {
        choose_next_object(&viewer->session);
    }
    viewer->shows_panel = true;
    viewer_show_page(viewer, PAGE_OBJECT);
}

static void scale_stiffness(Viewer *viewer, float factor) {
    Item item;
    item_defaults(&item, ITEM_STIFFEN);
    item.factor = factor;
    viewer_notify(viewer, "springs are %s", factor > 1 ? "stiffer" : "softer");
    viewer_apply(viewer, &item, 0);
}

static void move_slice(Viewer *viewer, float step) {
    Look *look = &main_play(&viewer->session)->look;
    look->slice = CLAMP(look->slice + step, 0.0f, 1.0f);
    keep_setting(viewer, "render.slice");
}

static void close_dialog_or_quit(Viewer *viewer) {
    if (viewer->shows_help) {
        viewer->shows_help = false;
    } else if (viewer->shows_scenes) {
        viewer->shows_scenes = false;
    } else {
        viewer->should_quit = true;
    }
}

/* Keys for the window and what lies over the picture. */
static void handle_interface_key(Viewer *viewer, SDL_Keycode key) {
    switch (key) {
    case SDLK_TAB:
        viewer->shows_panel = !viewer->shows_panel;
        break;
    case SDLK_g:
        viewer->shows_guides = !viewer->shows_guides;
        break;
    case SDLK_e:
        choose_next(viewer);
        break;
    case SDLK_h:
        viewer->shows_help = !viewer->shows_help;
        break;
    case SDLK_o:
        viewer->shows_scenes = !viewer->shows_scenes;
        break;
    case SDLK_f:
        window_toggle_fullscreen(&viewer->window);
        break;
    case SDLK_ESCAPE:
        close_dialog_or_quit(viewer);
        break;
    case SDLK_q:
        viewer->should_quit = true;
        break;
    case SDLK_l:
        cycle_liquid(viewer);
        break;
    default:
        if (key >= SDLK_0 && key < SDLK_0 + (SDL_Keycode)NUM_TOOLS) {
            viewer->tool = (Tool)(key - SDLK_0);
        }
        break;
    }
}

/* Keys that run, open, split and save the scene. */
static void handle_session_key(Viewer *viewer, SDL_Keycode key) {
    Session *session = &viewer->session;
    switch (key) {
    case SDLK_SPACE:
        viewer->is_paused = !viewer->is_paused;
        break;
    case SDLK_PERIOD:
        viewer->is_paused = true;
        step_one_frame(viewer);
        break;
    case SDLK_r:
        reset(viewer);
        break;
    case SDLK_d:
        tunings_free(&session->tunings);
        reset(viewer);
        break;
    case SDLK_w:
        save_scene(viewer);
        break;
    case SDLK_PAGEDOWN:
        open_adjacent_scene(viewer, 1);
        break;
    case SDLK_PAGEUP:
        open_adjacent_scene(viewer, -1);
        break;
    case SDLK_x:
        viewer->pointer.side = 0; /* A gesture may have begun on the side that is going away. */
        viewer_finish_action(viewer, session_toggle_split(session, &viewer->notice));
        break;
    case SDLK_z:
        session->selected_side = (session->selected_side + 1) % side_count(session);
        break;
    case SDLK_p:
        save_picture(viewer);
        break;
    case SDLK_s:
        save_recording(viewer);
        break;
    default:
        break;
    }
}

/* Keys that change how the scene is simulated or drawn. */
static void handle_setting_key(Viewer *viewer, SDL_Keycode key) {
    switch (key) {
    case SDLK_j:
        cycle_setting(viewer, "solver.pressure");
        break;
    case SDLK_a:
        cycle_setting(viewer, "solver.advection");
        break;
    case SDLK_b:
        cycle_setting(viewer, "solver.backtrace");
        break;
    case SDLK_m:
        cycle_setting(viewer, "liquids.method");
        break;
    case SDLK_i:
        cycle_setting(viewer, "bodies.integrator");
        break;
    case SDLK_c:
        cycle_setting(viewer, "render.view");
        break;
    case SDLK_v:
        cycle_setting(viewer, "render.arrows");
        break;
    case SDLK_k:
        cycle_setting(viewer, "render.slice_axis");
        break;
    case SDLK_t:
        cycle_threads(viewer);
        break;
    case SDLK_LEFTBRACKET:
        move_slice(viewer, -SLICE_STEP);
        break;
    case SDLK_RIGHTBRACKET:
        move_slice(viewer, SLICE_STEP);
        break;
    case SDLK_UP:
    case SDLK_RIGHT:
        scale_stiffness(viewer, STIFFER_FACTOR);
        break;
    case SDLK_DOWN:
    case SDLK_LEFT:
        scale_stiffness(viewer, SOFTER_FACTOR);
        break;
    default:
        break;
    }
}

void handle_key(Viewer *viewer, SDL_Keycode key) {
    viewer->overlay_is_dirty = true;
    if (viewer->pointer.gesture == GESTURE_SLIDER) { /* a key may take its object away */
        viewer->pointer.gesture = GESTURE_NONE;
        restart_if_needed(viewer);
    }
    handle_interface_key(viewer, key);
    handle_session_key(viewer, key);
    handle_setting_key(viewer, key);
}

/* Whether the viewer may have a use for a key with this character. */
static bool is_shortcut_character(SDL_Keycode key) {
    return (key >= SDLK_a && key <= SDLK_z) || (key >= SDLK_0 && key <= SDLK_9) ||
           key == SDLK_PERIOD || key == SDLK_LEFTBRACKET || key == SDLK_RIGHTBRACKET;
}

/* Returns the shortcut character that a US keyboard has at a position, or SDLK_UNKNOWN. */
static SDL_Keycode us_character_at(SDL_Scancode position) {
    if (position >= SDL_SCANCODE_A && position <= SDL_SCANCODE_Z) {
        return SDLK_a + (SDL_Keycode)(position - SDL_SCANCODE_A);
    }
    if (position >= SDL_SCANCODE_1 && position <= SDL_SCANCODE_9) {
        return SDLK_1 + (SDL_Keycode)(position - SDL_SCANCODE_1);
    }
    switch (position) {
    case SDL_SCANCODE_0:
        return SDLK_0;
    case SDL_SCANCODE_PERIOD:
        return SDLK_PERIOD;
    case SDL_SCANCODE_LEFTBRACKET:
        return SDLK_LEFTBRACKET;
    case SDL_SCANCODE_RIGHTBRACKET:
        return SDLK_RIGHTBRACKET;
    default:
        return SDLK_UNKNOWN;
    }
}

static bool layout_has(SDL_Keycode key) {
    return SDL_GetScancodeFromKey(key) != SDL_SCANCODE_UNKNOWN;
}

/* A key means the character that it types. A shortcut that no key types without a modifier, such as
 * a digit on AZERTY, is where a US keyboard has it. So are all of them on a layout without Latin
 * letters, whose keys are printed with the US characters too. */
static SDL_Keycode meaning_of(const SDL_Keysym *key) {
    const SDL_Keycode us_character = us_character_at(key->scancode);
    if (is_shortcut_character(key->sym) || us_character == SDLK_UNKNOWN) {
        return key->sym;
    }
    const bool is_elsewhere = layout_has(SDLK_a) && layout_has(us_character);
    return is_elsewhere ? key->sym : us_character;
}

/* Whether a key takes a small step, which is worth taking again and again while it is held. */
static bool repeats(SDL_Keycode key) {
    switch (key) {
    case SDLK_PERIOD:
    case SDLK_LEFTBRACKET:
    case SDLK_RIGHTBRACKET:
    case SDLK_UP:
    case SDLK_DOWN:
    case SDLK_LEFT:
    case SDLK_RIGHT:
        return true;
    default:
        return false;
    }
}

void handle_key_event(Viewer *viewer, const SDL_KeyboardEvent *event) {
    const SDL_Keycode key = meaning_of(&event->keysym);
    if (!event->repeat || repeats(key)) {
        handle_key(viewer, key);
    }
}

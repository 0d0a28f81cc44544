/* What the keys and sliders do. */
#include "tools/lib/formats/png.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"
#include "viewer/viewer.h"

#include <string.h>
#include <unistd.h>

static void apply_settings(Viewer *viewer, const flue_settings *settings) {
    const Play *play = &viewer->session.run->plays[viewer->session.side];
    complain_unless(viewer,
                    play_check(play, flue_set_settings(play->sim, settings), &viewer->notice));
}

static void cycle(Viewer *viewer, const char *name) {
    flue_settings settings = settings_of(viewer->session.run->plays[viewer->session.side].sim);
    const Key key = live_key(name, &settings, &main_play(&viewer->session)->look);
    int32_t *choice = (int32_t *)((char *)key.data + key.param->offset);
    char word[32];
    *choice = nth_word(key.param->choices, *choice + 1, word, sizeof word) ? *choice + 1 : 0;
    format_value(key.param, key.data, 3, word, sizeof word);
    tell(viewer, "%s: %s", key.param->name, word);
    apply_settings(viewer, &settings);
}

void set_slider(Viewer *viewer, const Control *slider, float pixel) {
    flue_settings settings = settings_of(viewer->session.run->plays[viewer->session.side].sim);
    const Key key = live_key(slider->setting, &settings, &main_play(&viewer->session)->look);
    const float part = CLAMP((pixel - (float)slider->area.x) / (float)slider->area.w, 0.0f, 1.0f);
    *(float *)((char *)key.data + key.param->offset) =
        slider->low + part * (slider->high - slider->low);
    apply_settings(viewer, &settings);
}

static void cycle_threads(Viewer *viewer) {
    flue_sim *sim = viewer->session.run->plays[viewer->session.side].sim;
    const int now = info_of(sim).threads, most = MIN(MAX(this_machine().hardware_threads, 2), 256);
    flue_set_threads(sim, now >= most ? 1 : MIN(2 * now, most));
    tell(viewer, "threads: %d", info_of(sim).threads);
}

static void switch_scene(Viewer *viewer, int by) {
    int count = 0, current = 0;
    for (; builtin_scenes[count].name; count++) {
        current = strcmp(builtin_scenes[count].name, viewer->session.name) == 0 ? count : current;
    }
    open_scene(viewer, builtin_scenes[(current + MAX(count, 1) + by) % MAX(count, 1)].name);
}

/* The picture as a PNG, or the recording as a scene, under a name that is free. */
static void save(Viewer *viewer, bool is_picture) {
    const Canvas *canvas = &viewer->window.picture;
    char path[64];
    int number = 0;
    do {
        snprintf(path, sizeof path, is_picture ? "flue-%03d.png" : "recording-%03d.ini", ++number);
    } while (access(path, F_OK) == 0);
    const bool ok =
        is_picture
            ? png_save(path, &(Bitmap){canvas->width, canvas->height, 8, .pixels = canvas->pixels},
                       &viewer->notice)
            : session_save(&viewer->session, path, &viewer->notice);
    complain_unless(viewer, ok);
    if (ok) {
        tell(viewer, "saved %s%s", path,
             !is_picture && viewer->session.run->recording.full_at >= 0
                 ? ", cut off at its size limit"
                 : "");
    }
}

static void stiffen(Viewer *viewer, bool more) {
    Item item;
    item_defaults(&item, ITEM_STIFFEN);
    item.factor = more ? 1.25f : 0.8f;
    tell(viewer, "springs are %s", more ? "stiffer" : "softer");
    complain_unless(viewer, session_do(&viewer->session, &item, 0, &viewer->notice));
}

static void press_scene_key(Viewer *viewer, SDL_Keycode key) {
    Look *look = &main_play(&viewer->session)->look;
    if (key == SDLK_r) {
        open_scene(viewer, viewer->session.name);
    } else if (key == SDLK_PAGEDOWN || key == SDLK_PAGEUP) {
        switch_scene(viewer, key == SDLK_PAGEDOWN ? 1 : -1);
    } else if (key == SDLK_PERIOD) {
        viewer->is_paused = true;
        step_once(viewer);
    } else if (key == SDLK_p || key == SDLK_s) {
        save(viewer, key == SDLK_p);
    } else if (key == SDLK_x) {
        viewer->pointer.side = 0;
        complain_unless(viewer, session_toggle_split(&viewer->session, &viewer->notice));
    } else if (key == SDLK_z) {
        viewer->session.side = (viewer->session.side + 1) % play_count(&viewer->session);
    } else if (key == SDLK_t) {
        cycle_threads(viewer);
    } else if (key == SDLK_UP || key == SDLK_RIGHT || key == SDLK_DOWN || key == SDLK_LEFT) {
        stiffen(viewer, key == SDLK_UP || key == SDLK_RIGHT);
    } else if (key == SDLK_LEFTBRACKET || key == SDLK_RIGHTBRACKET) {
        look->slice = CLAMP(look->slice + (key == SDLK_LEFTBRACKET ? -0.02f : 0.02f), 0.0f, 1.0f);
        viewer->is_stale = true;
    } else if (key == SDLK_f) {
        const bool is_full = SDL_GetWindowFlags(viewer->window.window) & SDL_WINDOW_FULLSCREEN;
        SDL_SetWindowFullscreen(viewer->window.window, is_full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
    }
}

void press_key(Viewer *viewer, SDL_Keycode key) {
    const struct {
        SDL_Keycode key;
        const char *choice;
        bool *flag;
    } simple[] = {{SDLK_j, "solver.pressure", NULL},
                  {SDLK_a, "solver.advection", NULL},
                  {SDLK_b, "solver.backtrace", NULL},
                  {SDLK_i, "bodies.integrator", NULL},
                  {SDLK_c, "render.view", NULL},
                  {SDLK_v, "render.arrows", NULL},
                  {SDLK_k, "render.slice_axis", NULL},
                  {SDLK_SPACE, NULL, &viewer->is_paused},
                  {SDLK_TAB, NULL, &viewer->shows_panel},
                  {SDLK_h, NULL, &viewer->shows_help},
                  {SDLK_o, NULL, &viewer->shows_scenes},
                  {SDLK_q, NULL, &viewer->is_done},
                  {SDLK_ESCAPE, NULL,
                   viewer->shows_help     ? &viewer->shows_help
                   : viewer->shows_scenes ? &viewer->shows_scenes
                                          : &viewer->is_done}};
    viewer->is_touched = true;
    for (int k = 0; k < COUNT_OF(simple); k++) {
        if (key == simple[k].key && simple[k].choice) {
            cycle(viewer, simple[k].choice);
        } else if (key == simple[k].key && simple[k].flag) {
            *simple[k].flag = !*simple[k].flag;
        }
    }
    if (key >= SDLK_1 && key < SDLK_1 + NUM_TOOLS) {
        viewer->tool = (Tool)(key - SDLK_1);
    }
    press_scene_key(viewer, key);
}

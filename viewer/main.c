/* flue-view. Simulated time follows the clock in fixed frames. A machine that cannot keep up runs
 * in slow motion, and never falls into debt. */
#include "tools/lib/scene_file/inputs.h"
#include "viewer/viewer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SLOWEST_REFRESH (1.0 / 30) /* s of stepping, after which it draws regardless */
#define FASTEST_REFRESH (1.0 / 125)
#define FILE_CHECK 0.25 /* s between looks at the scene's file */
#define AT_REST 0.2     /* s after the camera last moved */

static const Option options[] = {
    LAUNCH_OPTIONS,
    {"record", "FILE", "on quitting, save all that was done as a scene"},
    {NULL, NULL, NULL}};

typedef struct Program {
    Viewer viewer;
    const char *record;
} Program;

static void handle(Viewer *viewer, const SDL_Event *event) {
    if (event->type == SDL_QUIT) {
        viewer->is_done = true;
    } else if (event->type == SDL_KEYDOWN) {
        press_key(viewer, event->key.keysym.sym);
    } else if (event->type >= SDL_MOUSEMOTION && event->type <= SDL_MOUSEWHEEL) {
        handle_pointer(viewer, event);
    } else if (event->type == SDL_DROPFILE) {
        open_scene(viewer, event->drop.file);
        SDL_free(event->drop.file);
    } else if (event->type == SDL_WINDOWEVENT) {
        viewer->is_hidden =
            SDL_GetWindowFlags(viewer->window.window) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED);
        viewer->pointer.is_inside &= event->window.event != SDL_WINDOWEVENT_LEAVE;
        viewer->is_stale |= event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
        viewer->is_touched = true;
    }
}

static Quality wanted_quality(const Viewer *viewer) {
    const double idle = seconds_now() - viewer->camera_moved;
    const bool is_busy = viewer->pointer.gesture != IDLE;
    /* A slow picture drops to draft, and comes back only when there is room for four times it. */
    const bool is_slow =
        viewer->figures.draw_seconds > (viewer->quality == QUALITY_DRAFT ? 0.012 : 0.05);
    return viewer->is_paused && !is_busy && idle > AT_REST                   ? QUALITY_FINAL
           : idle < AT_REST || (is_slow && viewer->quality != QUALITY_FINAL) ? QUALITY_DRAFT
                                                                             : QUALITY_LIVE;
}

static bool draw(Viewer *viewer, Problem *problem) {
    const int width = viewer->window.screen.width, height = viewer->window.screen.height;
    const Quality quality = wanted_quality(viewer);
    CHECK(window_fit(&viewer->window, problem));
    viewer->is_stale |= quality != viewer->quality || width != viewer->window.screen.width ||
                        height != viewer->window.screen.height;
    const double start = seconds_now();
    for (int side = 0; viewer->is_stale && side < play_count(&viewer->session); side++) {
        const Canvas canvas = side_canvas(viewer, side);
        const Shot shot = {&main_play(&viewer->session)->look, quality, CONTENT_ALL, &canvas, NULL};
        CHECK(render(viewer->renderer, viewer->session.run->plays[side].sim, &shot, problem));
    }
    if (viewer->is_stale && quality != QUALITY_FINAL) {
        viewer->figures.draw_seconds += (seconds_now() - start - viewer->figures.draw_seconds) / 10;
    }
    if (viewer->is_stale || viewer->is_touched) {
        draw_overlay(viewer);
        window_show(&viewer->window);
    }
    viewer->quality = quality;
    viewer->is_stale = viewer->is_touched = false;
    return true;
}

/* Steps through the frames that are due, and returns when the next one is. */
static double keep_time(Viewer *viewer, double due) {
    const double start = seconds_now(), frame = viewer->session.run->scene.frame_seconds;
    if (viewer->is_paused || viewer->is_hidden) {
        return start;
    }
    while (due <= start && !viewer->is_paused) {
        step_once(viewer);
        due += frame;
        if (seconds_now() - start + viewer->figures.step_seconds + viewer->figures.draw_seconds >
            SLOWEST_REFRESH) {
            return MAX(due, start);
        }
    }
    return MIN(due, start + frame);
}

static void follow_scene_file(Viewer *viewer) {
    char title[MAX_PATH + 16];
    if (session_file_changed(&viewer->session)) {
        open_scene(viewer, viewer->session.name);
    }
    snprintf(title, sizeof title, "Flue - %s", viewer->session.name);
    SDL_SetWindowTitle(viewer->window.window, title);
    if (viewer->notice_until > 0 && seconds_now() > viewer->notice_until) {
        viewer->notice_until = 0;
        viewer->is_touched = true;
    }
}

static bool run(Viewer *viewer, Problem *problem) {
    for (double due = seconds_now(), checked = 0, shown = due; !viewer->is_done;) {
        const bool is_running = !viewer->is_paused && !viewer->is_hidden;
        const double wait = is_running
                                ? MIN(MAX(due, shown + FASTEST_REFRESH) - seconds_now(), FILE_CHECK)
                                : FILE_CHECK;
        SDL_Event event;
        for (int got = SDL_WaitEventTimeout(&event, (int)MAX(1000 * wait + 1, 0)); got;
             got = SDL_PollEvent(&event)) {
            handle(viewer, &event);
        }
        if (seconds_now() - checked > FILE_CHECK) {
            follow_scene_file(viewer);
            checked = seconds_now();
        }
        const int frame = main_play(&viewer->session)->frame;
        due = keep_time(viewer, is_running ? due : seconds_now());
        const bool has_stepped = frame != main_play(&viewer->session)->frame;
        if (has_stepped) {
            viewer->figures.frame_seconds +=
                (MIN(seconds_now() - shown, 1) - viewer->figures.frame_seconds) / 10;
            shown = seconds_now();
        }
        /* While frames come quickly, the pointer's moves wait for the next. */
        CHECK(viewer->is_hidden ||
              (is_running && !has_stepped && due - seconds_now() < SLOWEST_REFRESH) ||
              draw(viewer, problem));
    }
    return true;
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    Program *program = context;
    if (name && strcmp(name, "record") == 0) {
        program->record = value;
        return true;
    }
    return take_launch_option(&program->viewer.session.launch, name, value, problem);
}

static bool start(Program *program, char **words, Problem *problem) {
    Viewer *viewer = &program->viewer;
    Launch *launch = &viewer->session.launch;
    flue_host_init(&launch->host);
    CHECK(parse_options(words, options, take_option, program, problem));
    CHECK(session_open(&viewer->session, launch->scene ? launch->scene : "sandbox", problem));
    const Play *play = main_play(&viewer->session);
    CHECK(!program->record || check_output(play->scene, program->record, problem));
    const flue_info info = info_of(play->sim);
    int width = 0, height = 0;
    picture_size(&play->look, &info, &width, &height);
    const double zoom = MIN(1100.0 / width, 800.0 / height);
    CHECK(window_open(&viewer->window, MAX((int)(width * zoom), 640),
                      MAX((int)(height * zoom), 360), problem));
    viewer->font = font_open();
    return (viewer->renderer = renderer_create(problem)) != NULL;
}

int main(int count, char **words) {
    (void)count;
    if (has_flag(words, "--version")) {
        return printf("flue-view %s\n", flue_version()) < 0;
    }
    if (has_flag(words, "--help") || has_flag(words, "-h")) {
        puts("flue-view [SCENE]: paint smoke and fire. Press h in the window for the keys.\n");
        print_options(stdout, options);
        return 0;
    }
    signal(SIGXFSZ, SIG_IGN);
    static Program program = {
        .viewer = {.brush = 0.04f, .is_stale = true, .quality = QUALITY_LIVE}};
    Viewer *viewer = &program.viewer;
    Problem problem;
    const bool ok = start(&program, words + 1, &problem) && run(viewer, &problem) &&
                    (!program.record || session_save(&viewer->session, program.record, &problem));
    if (!ok) {
        fprintf(stderr, "flue-view: %s\n", problem.text);
    }
    font_close(viewer->font);
    renderer_destroy(viewer->renderer);
    window_close(&viewer->window);
    session_close(&viewer->session);
    return ok ? 0 : problem.status;
}

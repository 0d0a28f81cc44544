/* flue-view: its command line, starting up and shutting down. */
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/lib/system/program.h"
#include "viewer/event_loop.h"

#include <string.h>

#define DEFAULT_SCENE "sandbox"
#define INITIAL_BRUSH_SIZE 0.04f /* of the grid's height */

/* The window opens with the scene's shape, as large as fits the maximum. The minimum leaves a thin
 * scene room for the overlay. All are in points. */
enum {
    MAX_INITIAL_WIDTH = 1100,
    MAX_INITIAL_HEIGHT = 800,
    MIN_INITIAL_WIDTH = 640,
    MIN_INITIAL_HEIGHT = 360
};

static const Option options[] = {LAUNCH_OPTIONS,
                                 {.name = "record",
                                  .argument = "FILE",
                                  .help = "on quitting, save all that was done as a scene"},
                                 {0}};

typedef struct Program {
    Viewer viewer;
    const char *record_path; /* from --record, or NULL */
} Program;

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    Program *program = context;
    if (name && strcmp(name, "record") == 0) {
        program->record_path = value;
        return true;
    }
    return take_launch_option(&program->viewer.session.launch, name, value, problem);
}

static bool open_window_for_scene(Window *window, const Play *play, Problem *problem) {
    const flue_info info = info_of(play->sim);
    int width = 0;
    int height = 0;
    picture_size(&play->look, &info, &width, &height);
    const double scale =
        MIN((double)MAX_INITIAL_WIDTH / width, (double)MAX_INITIAL_HEIGHT / height);
    return window_open(window, MAX((int)(width * scale), MIN_INITIAL_WIDTH),
                       MAX((int)(height * scale), MIN_INITIAL_HEIGHT), problem);
}

static bool run(Program *program, char **arguments, Problem *problem) {
    Viewer *viewer = &program->viewer;
    Session *session = &viewer->session;
    Launch *launch = &session->launch;
    launch->host = program_host();
    CHECK(parse_options(arguments, options, take_option, program, problem));
    CHECK(session_open(session, launch->scene ? launch->scene : DEFAULT_SCENE, problem));
    if (program->record_path) {
        CHECK(check_output(main_play(session)->scene, program->record_path, problem));
    }
    CHECK(open_window_for_scene(&viewer->window, main_play(session), problem));
    viewer->tool = first_tool(main_play(session)->scene);
    viewer->page = first_page(main_play(session)->scene);
    viewer->font = font_open();
    viewer->renderer = renderer_create(problem);
    CHECK(viewer->renderer);

    CHECK(run_event_loop(viewer, problem));

    if (program->record_path) {
        CHECK(session_save_recording(session, program->record_path, problem));
    }
    return true;
}

int main(int argc, char **argv) {
    start_program(&argc, &argv);
    if (has_flag(argv, "--version")) {
        return printf("flue-view %s\n", flue_version()) < 0;
    }
    if (has_flag(argv, "--help") || has_flag(argv, "-h")) {
        puts("flue-view [SCENE]: paint smoke and fire, and pour water. Press h in the window for "
             "the keys.\n");
        print_options(stdout, options);
        return 0;
    }
    static Program program = {.viewer = {.brush_size = INITIAL_BRUSH_SIZE,
                                         .picture_is_dirty = true,
                                         .quality = QUALITY_LIVE}};
    Problem problem;
    const bool ok = run(&program, argv + 1, &problem);
    if (!ok) {
        fprintf(stderr, "flue-view: %s\n", problem.text);
    }
    Viewer *viewer = &program.viewer;
    font_close(viewer->font);
    renderer_destroy(viewer->renderer);
    window_close(&viewer->window);
    session_close(&viewer->session);
    return ok ? 0 : problem.status;
}

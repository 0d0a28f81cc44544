#include "viewer/web/entry_points.h"

#include "tools/lib/render/render.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/world.h"
#include "viewer/knobs.h"
#include "viewer/painting.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RGBA_BYTES = 4, MAX_PICTURE_SIDE = 4096, LARGEST_DRAFT_SIDE = 384 };

/* Points are found in a picture of this height, in which rounding to pixels does not matter. */
enum { POINTING_HEIGHT = 2048 };

static Session session;
static char *override_text; /* which the session's overrides point into */
static Renderer *renderer;
static Canvas canvas;
static Problem problem;

const char *web_problem(void) {
    return problem.text;
}

static bool take_overrides(const char *lines) {
    const size_t size = strlen(lines) + 1;
    free(override_text);
    override_text = allocate(size, 1, &problem);
    CHECK(override_text);
    memcpy(override_text, lines, size);
    for (char *line = strtok(override_text, "\n"); line; line = strtok(NULL, "\n")) {
        CHECK(take_launch_option(&session.launch, "set", line, &problem));
    }
    return true;
}

bool web_open(const char *name, const char *overrides) {
    session_close(&session);
    renderer_destroy(renderer);
    session = (Session){0};
    flue_host_init(&session.launch.host);
    session.launch.host.threads = 1;
    renderer = renderer_create(&problem);
    return renderer && take_overrides(overrides) && session_open(&session, name, &problem);
}

int web_cells(int axis) {
    const Scene *scene = &session.run->scene;
    return axis >= 0 && axis < scene->dim ? scene->grid.cells[axis] : 0;
}

bool web_has_waves(void) {
    return session.run->scene.has_waves;
}

double web_frame_seconds(void) {
    return session.run->scene.frame_seconds;
}

double web_aspect(void) {
    const Play *play = main_play(&session);
    const flue_info info = info_of(play->sim);
    int width = 0;
    int height = 0;
    picture_size(&play->look, &info, &width, &height);
    return (double)width / height;
}

bool web_step(void) {
    return session_step(&session, &problem);
}

const char *web_state_hash(void) {
    static char text[2 * sizeof(uint64_t) + 1];
    uint64_t hash = 0;
    flue_state_hash(main_play(&session)->sim, &hash);
    snprintf(text, sizeof text, "%016" PRIx64, hash);
    return text;
}

static bool resize_canvas(int width, int height) {
    if (MIN(width, height) < 1 || MAX(width, height) > MAX_PICTURE_SIDE) {
        return REJECT(&problem, "a picture's sides must be from 1 to %d pixels", MAX_PICTURE_SIDE);
    }
    if (!canvas.pixels || canvas.width != width || canvas.height != height) {
        free(canvas.pixels);
        canvas = (Canvas){.width = width,
                          .height = height,
                          .pitch = (ptrdiff_t)RGBA_BYTES * width,
                          .pixels = allocate((size_t)width * (size_t)height, RGBA_BYTES, &problem)};
    }
    return canvas.pixels != NULL;
}

/* The page asks for a small picture only when it is short of time. In 2D most of the drawing does
 * not shrink with the picture, but a draft finds the light on a coarser grid. */
static Quality live_quality(int width, int height) {
    const bool is_small = MAX(width, height) <= LARGEST_DRAFT_SIDE;
    return is_small && session.run->scene.dim == 2 ? QUALITY_DRAFT : QUALITY_LIVE;
}

const uint8_t *web_draw(int width, int height, bool is_final) {
    const Play *play = main_play(&session);
    const RenderRequest request = {.look = &play->look,
                                   .quality =
                                       is_final ? QUALITY_FINAL : live_quality(width, height),
                                   .pass = PASS_ALL,
                                   .canvas = &canvas};
    const bool ok = resize_canvas(width, height) && render(renderer, play->sim, &request, &problem);
    return ok ? canvas.pixels : NULL;
}

/* Finds the point, in metres, on the plane through the camera's target that faces it. */
static void point_in_scene(const Camera *camera, float x, float y, float point[3]) {
    const float pixel[2] = {x * (float)camera->picture[0], y * (float)camera->picture[1]};
    camera_unproject(camera, pixel, camera->target, point);
}

static bool find_tool(const char *name, Tool *tool) {
    static const char *const names[NUM_TOOLS] = {
        [TOOL_SMOKE] = "smoke", [TOOL_FIRE] = "fire", [TOOL_POUR] = "water"};
    for (*tool = 0; *tool < NUM_TOOLS; (*tool)++) {
        if (names[*tool] && strcmp(name, names[*tool]) == 0) {
            return true;
        }
    }
    return REJECT(&problem, "there is no tool called '%.60s'", name);
}

bool web_paint(const char *tool, float radius, float from_x, float from_y, float to_x, float to_y,
               float velocity_x, float velocity_y) {
    const Play *play = main_play(&session);
    const flue_info info = info_of(play->sim);
    const int width = (int)lround(POINTING_HEIGHT * web_aspect());
    const Camera camera = camera_make(&play->look, &info, width, POINTING_HEIGHT);
    BrushMove move = {.radius = radius * play->scene->grid.height};
    CHECK(find_tool(tool, &move.tool));
    point_in_scene(&camera, from_x, from_y, move.from);
    point_in_scene(&camera, to_x, to_y, move.to);
    float a_second_later[3];
    point_in_scene(&camera, to_x + velocity_x, to_y + velocity_y, a_second_later);
    for (int axis = 0; axis < 3; axis++) {
        move.velocity[axis] = a_second_later[axis] - move.to[axis];
    }
    const Item item = painted_item(play, &move);
    return session_apply(&session, &item, 0, &problem);
}

bool web_set(const char *key, const char *value) {
    Play *play = main_play(&session);
    flue_settings settings = settings_of(play->sim);
    Look look = play->look;
    const Key found = live_key(key, &settings, &look);
    if (!found.param) {
        return REJECT(&problem, "'%.60s' is not a key that can change while a scene runs", key);
    }
    CHECK(parse_scene_value(play->scene, found.param, value, found.data, &problem));
    if (found.data == &look) {
        play->look = look;
        return true;
    }
    return play_check(play, flue_set_settings(play->sim, &settings), &problem);
}

static bool find_slider(const char *key, Knob *slider) {
    static const Page pages[] = {PAGE_AIR, PAGE_WATER, PAGE_LOOK};
    const flue_param *param = knob_named(key).param;
    for (int page = 0; page < COUNT_OF(pages); page++) {
        Knobs knobs;
        list_knobs(&session, pages[page], &knobs);
        for (int k = 0; k < knobs.count; k++) {
            if (knobs.list[k].param == param && !is_button(&knobs.list[k])) {
                *slider = knobs.list[k];
                return true;
            }
        }
    }
    return REJECT(&problem, "this scene has no slider for '%.60s'", key);
}

const char *web_slider(const char *key) {
    static char text[1024];
    Knob slider;
    if (!find_slider(key, &slider)) {
        return NULL;
    }
    KnobValues values = present_values(&session);
    snprintf(text, sizeof text, "%g\n%g\n%g\n%s\n%s",
             knob_number(&session.run->scene, &slider, &values), (double)slider.low,
             (double)slider.high, slider.param->unit, slider.param->help);
    return text;
}

/* The viewer, as its parts share it. It has no physics and no shading of its own. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "tools/lib/render/render.h"
#include "viewer/session.h"
#include "viewer/window.h"

#define TOOL_NAMES "smoke|colour|fire|fuel|wind|wall|erase|drag|shape"
typedef enum Tool { SMOKE, COLOR, FIRE, FUEL, WIND, WALL, ERASE, DRAG, SHAPE, NUM_TOOLS } Tool;

typedef enum Gesture { IDLE, PAINTING, MOVING, GRABBING, ORBITING, SLIDING } Gesture;

/* Something on screen to press. Buttons stand for keys. */
typedef struct Control {
    SDL_Rect area;
    SDL_Keycode key;
    const char *setting; /* a slider's SECTION.KEY */
    float low, high;
    const char *scene; /* to open */
} Control;

typedef struct Pointer {
    float pixel[2];
    bool is_inside;
    Gesture gesture;
    Tool tool;       /* of this gesture */
    int side;        /* of a split screen, where it began */
    float anchor[3]; /* a point of the plane that it moves in */
    float last[3];   /* where it was on that plane */
    float offset[3]; /* from it to the centre of what it drags */
    float velocity[3];
    uint32_t moved_at; /* ms */
    flue_id held;
    int held_point;
    Control slider;
} Pointer;

enum { MOST_CONTROLS = 96, ENERGY_SAMPLES = 240 };

/* Smoothed over the last frames. */
typedef struct Figures {
    double frame_seconds, draw_seconds, step_seconds, substeps, stage_seconds[NUM_STAGES];
    float energy[ENERGY_SAMPLES];
    int energy_count;
} Figures;

typedef struct Viewer {
    Session session;
    Window window;
    Renderer *renderer;
    Font *font;

    Tool tool;
    float brush; /* radius, as a part of the grid's height */
    int shapes_made;
    Pointer pointer;
    Control controls[MOST_CONTROLS];
    int control_count;
    bool shows_panel, shows_help, shows_scenes;

    bool is_done, is_paused, is_hidden;
    bool is_stale;   /* the picture must be drawn again */
    bool is_touched; /* the controls must */
    double camera_moved;
    Quality quality; /* of the picture now */
    Figures figures;

    Problem notice; /* with a status of 0 if it is only news */
    double notice_until;
} Viewer;

/* The part of the picture that shows one side, and its camera. */
Canvas side_canvas(const Viewer *viewer, int side);
Camera side_camera(const Viewer *viewer, int side);

/* Shows the problem in viewer->notice, unless `ok`. */
void complain_unless(Viewer *viewer, bool ok);
void tell(Viewer *viewer, const char *format, ...) __attribute__((format(printf, 2, 3)));

void open_scene(Viewer *viewer, const char *name);
void step_once(Viewer *viewer);

/* actions.c */
void press_key(Viewer *viewer, SDL_Keycode key);
void set_slider(Viewer *viewer, const Control *slider, float pixel);

/* pointer.c. `pointer_rest` keeps a brush that is held still flowing. */
void handle_pointer(Viewer *viewer, const SDL_Event *event);
void pointer_rest(Viewer *viewer);
float brush_radius(const Viewer *viewer);

/* tools.c */
void paint_to(Viewer *viewer, const float point[3]);
void add_shape(Viewer *viewer, const float point[3]);
bool pick_up(Viewer *viewer, const Camera *camera);
void drag_to(Viewer *viewer, const float point[3]);
void let_go(Viewer *viewer);

/* overlay.c */
void draw_overlay(Viewer *viewer);

#endif

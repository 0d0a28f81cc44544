/* The viewer's state, and the few operations on it that the modules above this one share. The
 * viewer has no physics and no shading of its own: it turns input into scene events, and shows what
 * the library and the renderer make of them. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "tools/lib/render/render.h"
#include "tools/lib/scene_file/values.h"
#include "viewer/metrics.h"
#include "viewer/painting.h"
#include "viewer/session.h"
#include "viewer/widgets.h"
#include "viewer/window.h"

/* What the mouse is doing between a press and its release. */
typedef enum Gesture {
    GESTURE_NONE,
    GESTURE_PAINT,
    GESTURE_DRAG_OBJECT, /* an emitter, an obstacle, a tap or a drain */
    GESTURE_DRAG_BODY,   /* a ball, or one point of a body of springs */
    GESTURE_ORBIT,
    GESTURE_SLIDER
} Gesture;

/* The mouse pointer. In the scene, it moves in a plane that faces the camera. */
typedef struct Pointer {
    float pixel[2];
    bool is_in_window;
    uint32_t moved_at_ms; /* on SDL's clock */

    Gesture gesture;
    Tool tool;            /* of this gesture; the right button overrides the viewer's */
    int side;             /* of a split screen, where the gesture began */
    float plane_point[3]; /* m, any point of the plane */
    float last_point[3];  /* m, where the pointer last was in the plane */
    float painted_to[3];  /* m, the end of the latest stroke */
    float velocity[3];    /* m/s, smoothed, while it paints */

    flue_id dragged_id;
    int dragged_point;    /* its index in the body, for GESTURE_DRAG_BODY */
    float drag_offset[3]; /* m, from the pointer to the centre of what it drags */
    Control slider;       /* for GESTURE_SLIDER */
} Pointer;

/* An object on its way to where it was dragged. */
typedef struct Tow {
    flue_id id;           /* 0 if there is none */
    float destination[3]; /* m */
} Tow;

/* A value that can take effect only by starting the scene again, which may refuse it. */
typedef struct Trial {
    Knob knob; /* its param is NULL if there is none */
    char text[MAX_PLAIN_TEXT];
} Trial;

/* Times that end in `_at` or `_until` are values of seconds_now(). */
typedef struct Viewer {
    Session session;
    Window window;
    Renderer *renderer;
    Font *font;
    Metrics metrics;

    Pointer pointer;
    Tow tow;
    Tool tool;
    float brush_size; /* the radius, as a fraction of the grid's height */
    int shapes_added;
    int liquid_choice; /* how many times the next liquid to pour has been chosen */

    ControlList controls; /* as last drawn */
    bool shows_panel, shows_help, shows_scenes;
    bool shows_guides; /* the outlines of emitters, forces and the grid */
    Page page;         /* of the panel */
    int first_knob;    /* the index of the top one that it shows */
    Trial trial;

    bool should_quit, is_paused;
    bool is_hidden;        /* the window is minimised or hidden, which also stops the simulation */
    bool picture_is_dirty; /* the scene must be rendered again */
    bool overlay_is_dirty; /* the overlay must be drawn again */
    double camera_moved_at;
    Quality quality; /* of the picture on screen */

    Problem notice; /* the message at the bottom; its status is 0 unless it is an error */
    double notice_until;
} Viewer;

/* Returns the part of the picture that shows one side. */
Canvas side_canvas(const Viewer *viewer, int side);

/* Returns one side's camera, which works in the pixels of the whole window. */
Camera side_camera(const Viewer *viewer, int side);

/* Shows a message that is not an error, for a few seconds. */
void viewer_notify(Viewer *viewer, const char *format, ...) PRINTS_FORMAT(2);

/* Call this after an action that was given `&viewer->notice` for its problem. It shows and prints
 * the error unless `ok`, and in either case has the picture drawn again. */
void viewer_finish_action(Viewer *viewer, bool ok);

/* Returns the tool that a scene is best begun with. */
Tool first_tool(const Scene *scene);

/* And the page of the panel. */
Page first_page(const Scene *scene);

void viewer_show_page(Viewer *viewer, Page page);

/* These are session_apply and session_open, with any error shown in the window. */
void viewer_apply(Viewer *viewer, const Item *item, flue_id target);
bool viewer_open_scene(Viewer *viewer, const char *name);

#endif

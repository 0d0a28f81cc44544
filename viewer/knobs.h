/* The rows of the panel. Each is a knob, which sets a key or one of its three numbers. They come
 * from the tables of parameters, so a new key appears by itself. */
#ifndef VIEWER_KNOBS_H
#define VIEWER_KNOBS_H

#include "viewer/session.h"

typedef enum Page { PAGE_AIR, PAGE_WATER, PAGE_LOOK, PAGE_OBJECT, PAGE_SOLVER, NUM_PAGES } Page;

typedef struct Knob {
    const flue_param *param;
    bool is_of_object; /* the chosen emitter or force, and not the settings or the look */
    int component;
    float low, high; /* a slider's values at its two ends */
} Knob;

enum { MAX_KNOBS = 160 }; /* about twice those of the longest page */

typedef struct Knobs {
    Knob list[MAX_KNOBS];
    int count;
} Knobs;

/* Copies of all that knobs can set, as they are now. */
typedef struct KnobValues {
    flue_settings settings;
    Look look;
    Item object;
} KnobValues;

bool has_page(const Session *session, Page page);

/* The keys that an artist reaches for come first, and the rest in the order of their tables. Those
 * that the present model of combustion ignores are left out. */
void list_knobs(const Session *session, Page page, Knobs *knobs);

/* The knob of a setting or of the look, by its SECTION.KEY. It has no range. */
Knob knob_named(const char *name);

KnobValues present_values(const Session *session);

/* Returns the struct in `values` that has the knob's member. */
void *knob_struct(const Knob *knob, KnobValues *values);

/* Whether it steps through words or ramps, rather than slides. */
bool is_button(const Knob *knob);

/* A slider's number, as a scene would give it. */
double knob_number(const Scene *scene, const Knob *knob, KnobValues *values);

#endif

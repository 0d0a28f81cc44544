/* The native half of the Python package, which loads it with ctypes. So it needs no Python headers,
 * fits any interpreter, and runs without the global interpreter lock.
 *
 * Every call goes through flue_python_call, and is answered in JSON. This interface is private:
 * flue/_native.py mirrors it, and the two are always built and installed together. */
#ifndef TOOLS_PYTHON_CALL_H
#define TOOLS_PYTHON_CALL_H

#include "tools/lib/bake/scene_fields.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/render/render.h"

/* What stands behind a Simulation. Python lets only one thread use it at a time. */
typedef struct Session {
    Scene *scene; /* edits.c replaces it */
    Play play;
    Renderer *renderer; /* NULL until the first picture */

    bool uses_field[NUM_BAKED_FIELDS]; /* as in Bake */
    bool knows_used_fields;

    /* Of the steps since the latest take_stats. */
    flue_stats total;
    int unconverged_steps;
} Session;

typedef struct Call {
    /* The arguments. Each handler says which it uses. */
    Session *session;
    const char *text;
    const char *name;
    void *values;
    size_t size; /* of the values, in bytes */
    int32_t number;

    /* The results. */
    int32_t has_succeeded;
    char *reply; /* JSON, or empty */
    char *notes; /* a line for each */
    Problem problem;
} Call;

/* What messages call a scene that came as text. Python puts the true place in its stead. */
#define TEXT_ORIGIN "<scene>"

FLUE_API void flue_python_call(const char *handler, Call *call);
FLUE_API void flue_python_free_results(Call *call);

/* Returns NULL if memory runs out. */
FLUE_API Session *flue_python_new_session(void);
FLUE_API void flue_python_free_session(Session *session);

typedef bool Handler(Call *call, FILE *reply, Problem *problem);

/* documents.c */
Handler list_keys, list_builtin_scenes, read_document, read_builtin_scene, check_syntax;
/* running.c */
Handler start, give_notes, resume, describe, advance, run_up, take_stats, hash_state,
    save_checkpoint;
/* edits.c */
Handler event_time, play_event, add_section, catch_up, remove_object;
/* arrays.c */
Handler list_fields, get_field, set_field, count_points, get_points, read_probes;
/* output.c */
Handler size_picture, draw_picture, save_vdb;

/* Parses a text whose relative paths start in `folder`. Free the scene whether or not it works. */
bool parse_text(Scene *scene, const char *text, const char *folder, Problem *problem);

/* Writes a scene's sections as read_document does. */
void write_scene_json(FILE *stream, const Scene *scene);

/* Writes a number that Python's JSON reader gives back exactly, even if it is not finite. */
void write_number(FILE *stream, double number);

/* Makes play_shown the present frame. Slow motion needs a copy for that, which is made only when
 * something is read. */
bool show_frame(Play *play, Problem *problem);

/* Call it after changing the simulation, since in slow motion the next step has been begun. */
void restart_step(Play *play);

/* Fills in Session.uses_field. */
bool find_used_fields(Session *session, Problem *problem);

#endif

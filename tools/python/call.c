/* The entry points. A call runs in the C locale and the default floating-point mode, as the
 * programs do, and then gives the interpreter its own back. */
#include "tools/python/call.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/support/modules.h"
#include "tools/lib/support/text_buffer.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/lib/system/locale.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `name` is the folder of the optional modules. */
static bool locate_modules(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    (void)problem;
    set_module_folder(call->name);
    return true;
}

static bool after_fork(Call *call, FILE *reply, Problem *problem) {
    (void)call;
    (void)reply;
    (void)problem;
    forget_pool_threads();
    return true;
}

/* clang-format off */
#define HANDLER(function) {.name = #function, .run = (function)}
static const struct {
    const char *name;
    Handler *run;
} handlers[] = {
    HANDLER(advance), HANDLER(take_stats), HANDLER(describe), HANDLER(run_up), HANDLER(hash_state),
    HANDLER(start), HANDLER(give_notes), HANDLER(resume), HANDLER(save_checkpoint),
    HANDLER(list_fields), HANDLER(get_field), HANDLER(set_field),
    HANDLER(count_points), HANDLER(get_points), HANDLER(read_probes),
    HANDLER(event_time), HANDLER(play_event), HANDLER(add_section), HANDLER(catch_up),
    HANDLER(remove_object),
    HANDLER(size_picture), HANDLER(draw_picture), HANDLER(save_vdb),
    HANDLER(list_keys), HANDLER(list_builtin_scenes), HANDLER(read_document),
    HANDLER(read_builtin_scene), HANDLER(check_syntax),
    HANDLER(locate_modules), HANDLER(after_fork),
};
/* clang-format on */

static bool dispatch(const char *handler, Call *call, FILE *reply, Problem *problem) {
    for (int k = 0; k < COUNT_OF(handlers); k++) {
        if (strcmp(handler, handlers[k].name) == 0) {
            return handlers[k].run(call, reply, problem);
        }
    }
    return FAIL(problem, "the package's library has no %s; build it again", handler);
}

static bool answer(const char *handler, Call *call, Problem *problem) {
    TextBuffer reply = {0}, notes = {0};
    bool ok = text_open(&reply, problem) && text_open(&notes, problem);
    redirect_notes(notes.stream);
    ok = ok && dispatch(handler, call, reply.stream, problem);
    redirect_notes(NULL);
    call->reply = text_close(&reply, ok, problem);
    call->notes = text_close(&notes, ok, problem);
    return call->reply && call->notes;
}

void flue_python_call(const char *handler, Call *call) {
    SavedLocale locale;
    if (!enter_c_locale(&locale)) {
        set_problem(&call->problem, RUN_FAILED, "out of memory");
        return;
    }
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    call->has_succeeded = answer(handler, call, &call->problem);
    fesetenv(&mode);
    leave_c_locale(&locale);
}

void flue_python_free_results(Call *call) {
    free(call->reply);
    free(call->notes);
    call->reply = call->notes = NULL;
}

Session *flue_python_new_session(void) {
    Session *session = calloc(1, sizeof *session);
    Scene *scene = calloc(1, sizeof *scene);
    if (!session || !scene) {
        free(session);
        free(scene);
        return NULL;
    }
    session->scene = scene;
    flue_stats_init(&session->total);
    return session;
}

void flue_python_free_session(Session *session) {
    renderer_destroy(session->renderer);
    play_stop(&session->play);
    scene_free(session->scene);
    free(session->scene);
    free(session);
}

void write_number(FILE *stream, double number) {
    if (isfinite(number)) {
        fprintf(stream, "%.16e", number);
    } else {
        fputs(isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity", stream);
    }
}

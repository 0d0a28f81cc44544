/* The picture and the VDB file of the present frame, as a bake makes them. */
#include "tools/lib/bake/pictures.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/python/call.h"

#include <string.h>

/* `text` is a [change] section, which holds for this picture only. */
static bool look_of_picture(Play *play, const char *text, Look *look, Problem *problem) {
    CHECK(show_frame(play, problem));
    *look = play->look;
    Scene scene = *play->scene; /* with another document, which its messages will cite */
    flue_settings unused = scene.settings;
    const bool ok = document_read(&scene.document, TEXT_ORIGIN, (const unsigned char *)text,
                                  strlen(text), problem) &&
                    scene_change(&scene, scene.document.sections, &unused, look, problem);
    document_free(&scene.document);
    return ok;
}

static Canvas empty_canvas(const Play *play, const Look *look) {
    const flue_info info = info_of(play->sim);
    Canvas canvas = {0};
    picture_size(look, &info, &canvas.width, &canvas.height);
    canvas.pitch = (ptrdiff_t)4 * canvas.width;
    return canvas;
}

/* `text` is as for look_of_picture. Replies with the height and the width. */
bool size_picture(Call *call, FILE *reply, Problem *problem) {
    Look look;
    CHECK(look_of_picture(&call->session->play, call->text, &look, problem));
    const Canvas canvas = empty_canvas(&call->session->play, &look);
    fprintf(reply, "[%d, %d]", canvas.height, canvas.width);
    return true;
}

/* Draws that picture in `values`, with four bytes to a pixel. */
bool draw_picture(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Session *session = call->session;
    Look look;
    CHECK(look_of_picture(&session->play, call->text, &look, problem));
    Canvas canvas = empty_canvas(&session->play, &look);
    CHECK(call->size == (size_t)canvas.pitch * (size_t)canvas.height ||
          FAIL(problem, "the picture has changed its size"));
    canvas.pixels = call->values;
    session->renderer = session->renderer ? session->renderer : renderer_create(problem);
    CHECK(session->renderer);
    RenderRequest request =
        as_final(&session->play, (RenderRequest){.pass = PASS_ALL, .canvas = &canvas});
    request.look = &look;
    return render(session->renderer, play_shown(&session->play), &request, problem);
}

static bool write_volumes(const VdbModule *vdb, VdbFrame *frame, NewFile *file, Problem *problem) {
    for (bool is_complete = false; !is_complete;) {
        CHECK(vdb->capture_grids(frame, MAX_QUEUED_BYTES, &is_complete) ||
              FAIL(problem, "out of memory"));
        CHECK(vdb->write_grids(frame, file->stream) || new_file_fail(file, problem));
    }
    return new_file_commit(file, false, problem);
}

/* `name` is the path, and `number` is 1 for half floats. */
bool save_vdb(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Session *session = call->session;
    const VdbModule *vdb = vdb_module(problem);
    CHECK(vdb && check_output(session->scene, call->name, problem));
    CHECK(find_used_fields(session, problem) && show_frame(&session->play, problem));
    const VdbFields fields = vdb_fields_of(&session->play, session->uses_field, call->number);
    VdbFrame *frame = vdb->begin_frame(&fields);
    CHECK(frame || FAIL(problem, "out of memory"));
    NewFile file = {0};
    const bool ok =
        new_file_open(&file, call->name, problem) && write_volumes(vdb, frame, &file, problem);
    new_file_abandon(&file);
    vdb->free_frame(frame);
    return ok;
}

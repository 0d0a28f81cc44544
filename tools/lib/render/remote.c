/* The ranks' parts in one picture. The first draws it, and broadcasts a question whenever it needs
 * values. The others answer until it is done, so they need not know the order of its stages. */
#include "tools/lib/render/remote.h"

#include "tools/lib/support/cluster.h"
#include "tools/lib/system/memory.h"

#include <stdlib.h>

/* A smaller share of the simulation, in bytes, is not worth clearing fresh pages for the renderer's
 * buffers in every picture. */
enum { LARGE_SHARE = 32 << 20 };

typedef struct Question {
    enum { ASK_NOTHING_MORE, ASK_WINDOW, ASK_VELOCITY } kind;
    GridFields fields;
    Window window;
    float point[3];
} Question;

static void ask(Question question) {
    cluster->broadcast(&question, sizeof question);
}

void ask_for_window(GridFields fields, const Window *window) {
    ask((Question){.kind = ASK_WINDOW, .fields = fields, .window = *window});
}

void sample_velocity(const Frame *frame, const float point[3], float velocity[3]) {
    if (cluster && is_first_rank()) {
        ask((Question){.kind = ASK_VELOCITY, .point = {point[0], point[1], point[2]}});
    }
    for (int axis = 0; axis < 3; axis++) {
        flue_sample(frame->sim, FLUE_FIELD_U + axis, point, 1, &velocity[axis]);
    }
}

static bool answer_questions(Frame *frame) {
    for (;;) {
        Question question = {0};
        cluster->broadcast(&question, sizeof question);
        float velocity[3];
        switch (question.kind) {
        case ASK_WINDOW:
            CHECK(send_window(frame, question.fields, &question.window));
            break;
        case ASK_VELOCITY:
            sample_velocity(frame, question.point, velocity);
            break;
        case ASK_NOTHING_MORE:
            return true;
        }
    }
}

/* Gives their pages back to the system, which free() alone need not do. */
static void release_buffers(Renderer *renderer) {
    for (int k = 0; k < NUM_BUFFERS; k++) {
        buffer_release(&renderer->buffers[k]);
    }
    return_freed_blocks();
}

/* On the first rank the step's scratch arrays and the renderer's buffers take turns in memory, so
 * that its peak is the larger of them and not their sum. */
bool draw_on_ranks(Frame *frame, bool (*draw)(Frame *frame)) {
    GatheredVolume volume = {0};
    if (!is_first_rank()) {
        return (frame->camera.is_flat || gather_volume(frame, &volume)) && answer_questions(frame);
    }
    cluster->discard_scratch(frame->sim);
    const bool ok = (frame->camera.is_flat || gather_volume(frame, &volume)) && draw(frame);
    free_gathered_volume(&volume);
    CHECK(ok);
    if (frame->info.bytes > LARGE_SHARE) {
        release_buffers(frame->renderer);
    }
    ask((Question){.kind = ASK_NOTHING_MORE});
    return true;
}

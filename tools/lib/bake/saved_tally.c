#include "tools/lib/bake/saved_tally.h"

#include "engine/saving/crc32.h"
#include "tools/lib/playback/measuring.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LABEL "\ntally ="

/* Far more than a frame has at the highest speed, and safe to count on from. */
enum { MAX_STEPS_IN_FRAME = 1000000 };

/* Of what each column measures, and on which solid. */
static unsigned long checksum_of_columns(const Scene *scene) {
    uint32_t checksum = 0;
    for (size_t k = 0; k < scene->column_count; k++) {
        const Column *column = &scene->columns[k];
        char text[64];
        snprintf(text, sizeof text, "%s %zu,", column->quantity->name, column->probe->target_index);
        checksum = crc32_after(checksum, (const unsigned char *)text, strlen(text));
    }
    return checksum;
}

void write_tally(FILE *stream, const Play *play) {
    const Tally *tally = &play->tally;
    if (!tally->sums) {
        return;
    }
    fprintf(stream, LABEL " %lu %d %" PRId64, checksum_of_columns(play->scene), tally->frame,
            tally->steps);
    for (size_t k = 0; k < play->scene->column_count; k++) {
        fprintf(stream, " %.17g", tally->sums[k]);
    }
}

const char *take_tally_line(char **text) {
    if (strncmp(*text, LABEL, strlen(LABEL)) != 0) {
        return NULL;
    }
    char *numbers = *text + strlen(LABEL);
    *text = numbers + strcspn(numbers, "\n");
    return numbers;
}

bool restore_tally(Play *play, const char *numbers, Problem *problem) {
    char *rest = NULL;
    if (!numbers || strtoul(numbers, &rest, 10) != checksum_of_columns(play->scene)) {
        return true;
    }
    const long frame = strtol(rest, &rest, 10);
    const long steps = strtol(rest, &rest, 10);
    if (frame < 0 || frame > play->frame || steps < 0 || steps > MAX_STEPS_IN_FRAME) {
        return REJECT(problem, "the tally of its probes is damaged");
    }
    CHECK(start_tally(play, problem));
    play->tally.frame = (int)frame;
    play->tally.steps = steps;
    for (size_t k = 0; k < play->scene->column_count; k++) {
        play->tally.sums[k] = strtod(rest, &rest);
    }
    return true;
}

#include "viewer/tunings.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

static char *copy_of(const char *text, Problem *problem) {
    const size_t size = strlen(text) + 1;
    char *copy = allocate(size, 1, problem);
    return copy ? memcpy(copy, text, size) : NULL;
}

static void free_texts(const Assignment *assignment) {
    free((void *)assignment->name);
    free((void *)assignment->value);
}

static const Section *section_of(const Scene *scene, const Assignment *assignment) {
    return find_named_section(&scene->document, assignment->kind, assignment->name);
}

static const char *text_in_scene(const Scene *scene, const Assignment *assignment) {
    const Entry *entry = find_entry(section_of(scene, assignment), assignment->key);
    return entry ? entry->value : "";
}

static Assignment *find_tuning(const Tunings *tunings, const Assignment *wanted) {
    for (size_t k = 0; k < tunings->count; k++) {
        Assignment *tuning = &tunings->list[k];
        if (same_word(tuning->kind, wanted->kind) && same_word(tuning->name, wanted->name) &&
            same_word(tuning->key, wanted->key)) {
            return tuning;
        }
    }
    return NULL;
}

/* Returns a new, empty tuning, or NULL. */
static Assignment *append(Tunings *tunings, const char *original, Problem *problem) {
    if (!grow_array(&tunings->list, tunings->count, sizeof(Assignment), problem) ||
        !grow_array(&tunings->originals, tunings->count, sizeof(char *), problem)) {
        return NULL;
    }
    tunings->originals[tunings->count] = copy_of(original, problem);
    tunings->list[tunings->count] = (Assignment){0};
    return tunings->originals[tunings->count] ? &tunings->list[tunings->count++] : NULL;
}

/* The kind and the key come from tables, so only the name and the value are copied. */
static bool set(Tunings *tunings, Assignment assignment, const char *original, Problem *problem) {
    assignment.name = copy_of(assignment.name, problem);
    assignment.value = copy_of(assignment.value, problem);
    Assignment *tuning = NULL;
    if (assignment.name && assignment.value) {
        tuning = find_tuning(tunings, &assignment);
        tuning = tuning ? tuning : append(tunings, original, problem);
    }
    free_texts(tuning ? tuning : &assignment);
    CHECK(tuning);
    *tuning = assignment;
    return true;
}

bool tunings_set(Tunings *tunings, const Scene *scene, Assignment assignment, Problem *problem) {
    return set(tunings, assignment, text_in_scene(scene, &assignment), problem);
}

bool tunings_copy(const Tunings *tunings, Tunings *copy, Problem *problem) {
    for (size_t k = 0; k < tunings->count; k++) {
        CHECK(set(copy, tunings->list[k], tunings->originals[k], problem));
    }
    return true;
}

static bool is_of_an_item(const Assignment *assignment) {
    return strcmp(assignment->kind, type_of_item(ITEM_EMITTER)->kind) == 0 ||
           strcmp(assignment->kind, type_of_item(ITEM_FORCE)->kind) == 0;
}

bool tunings_still_valid(const Tunings *tunings, const Scene *untuned, Tunings *valid,
                         Problem *problem) {
    for (size_t k = 0; k < tunings->count; k++) {
        const Assignment *tuning = &tunings->list[k];
        const bool is_gone = is_of_an_item(tuning) && !section_of(untuned, tuning);
        if (!is_gone && strcmp(text_in_scene(untuned, tuning), tunings->originals[k]) == 0) {
            CHECK(tunings_set(valid, untuned, *tuning, problem));
        }
    }
    return true;
}

void tunings_free(Tunings *tunings) {
    for (size_t k = 0; k < tunings->count; k++) {
        free_texts(&tunings->list[k]);
        free(tunings->originals[k]);
    }
    free(tunings->list);
    free(tunings->originals);
    *tunings = (Tunings){0};
}

/* A note tells the user of something in a valid scene that is probably a mistake. */
#ifndef TOOLS_LIB_SCENE_FILE_NOTE_H
#define TOOLS_LIB_SCENE_FILE_NOTE_H

#include "tools/lib/scene_file/scene.h"

/* Sends this thread's notes to a stream, or with NULL to standard error, as at the start. */
void redirect_notes(FILE *stream);
FILE *note_stream(void);

/* Prints a note, with the location of `key`, or that of the section if `key` is
 * NULL or is not given in it. */
void print_note(const Scene *scene, const Section *section, const char *key, const char *format,
                ...) PRINTS_FORMAT(4);

/* Notes each place that gives a SECTION.KEY: its own section, and any [change]. */
void note_each_use(const Scene *scene, const char *kind, const char *key, const char *text);

#endif

/* Scenes as text again. */
#ifndef TOOLS_LIB_SCENE_FILE_CANONICAL_H
#define TOOLS_LIB_SCENE_FILE_CANONICAL_H

#include "tools/lib/scene_file/scene.h"

/* All that decides the simulation, in one order and spelling, with a checksum for each file. Keys
 * at their defaults are left out, so that a later release with more keys gives the same text. */
bool write_canonical(FILE *stream, const Scene *scene, Problem *problem);

/* Its sections as they were given, with overrides applied and files by their full paths, as a run
 * of `frames`. */
void write_document(FILE *stream, const Scene *scene, int frames);

/* "key = value" for each of an item's keys that is not at its default. */
void write_item_keys(FILE *stream, const Scene *scene, const Item *item);

/* "section.key = value" for each setting that has changed. */
void write_changes(FILE *stream, const flue_settings *old_settings, const flue_settings *settings,
                   const Look *old_look, const Look *look, int dim);

#endif

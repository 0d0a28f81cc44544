/* Writing scenes, and parts of them, as text for checkpoints and recordings. */
#ifndef TOOLS_LIB_SCENE_FILE_CANONICAL_H
#define TOOLS_LIB_SCENE_FILE_CANONICAL_H

#include "tools/lib/scene_file/scene.h"

/* Writes everything that affects the simulation, in a fixed order and spelling, with a checksum in
 * place of each file. A checkpoint compares this text to tell whether it belongs to a scene. Keys
 * at the defaults that they were first released with are left out, so that a later release gives
 * the same text although it has more keys, or other defaults. */
bool write_canonical(FILE *stream, const Scene *scene, Problem *problem);

/* Writes a scene file that runs the scene for `frames` frames. The sections keep their original
 * text, but with overrides applied, and with absolute paths so that the file can go anywhere. */
void write_document(FILE *stream, const Scene *scene, int frames);

/* Writes the scene's own sections in their order, in the same way, and nothing else. */
void write_scene(FILE *stream, const Scene *scene);

/* Writes "key = value" for each of an item's keys that is not at its default. Keys of the type
 * FLUE_TYPE_TEXT are left to the caller. */
void write_item_keys(FILE *stream, const Scene *scene, const Item *item);

/* Writes "section.key = value" for each key whose value differs from the old one. */
void write_changes(FILE *stream, const flue_settings *old_settings, const flue_settings *settings,
                   const Look *old_look, const Look *look, const Scene *scene);

#endif

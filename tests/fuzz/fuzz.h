/* The fuzz targets, and what they share. A target must not crash, leak or hang on any input. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tools/lib/playback/play.h"

#include <stdlib.h>

/* Returns true if the input was accepted and used to the end. A zero follows its last byte, and the
 * target may change it. */
typedef bool Target(Bytes input, Problem *problem);

Target try_text, try_document, try_scene, try_recording, try_options; /* scene.c */
Target try_npy, try_mask, try_names;                                  /* files.c */
Target try_mesh, try_sequence, try_ply;                               /* mesh.c */
Target try_checkpoint, try_resume;                                    /* checkpoint.c */

/* Chooses the target of this name, or exits. It also makes an empty folder for the target's files,
 * which is removed at exit. */
void choose_target(const char *name);

/* Gives that target a copy of the input, and then empties the folder. */
bool try_input(const uint8_t *data, size_t size, Problem *problem);

const char *scratch_folder(void);
void scratch_path(char path[MAX_PATH], const char *name);
void write_scratch_file(const char *name, Bytes bytes);

/* An input that stands for several files has a form feed between them. This cuts off the first. */
Bytes take_part(Bytes *input);

Bytes bytes_of_text(const char *text);

/* Aborts, which makes the input a finding, if something that must hold does not. */
void require(bool condition, const char *what);

/* It refuses the memory for large grids and bodies, which keeps the fuzzer fast. */
flue_host capped_host(void);

/* Caps the work of a step, since valid settings can ask for hours of it. */
bool limit_work(flue_sim *sim);

/* Plays some more frames with that cap, and reads the probes in each. */
bool play_briefly(Play *play, int frames, Problem *problem);

/* Starts a scene whose files are in the scratch folder, and plays it for `frames`. */
bool play_scratch_scene(const char *text, int frames, Problem *problem);

#endif

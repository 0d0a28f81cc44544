/* Moves a simulation and its attachment to and from a file. On ranks, all must call. */
#ifndef TOOLS_LIB_BAKE_CHECKPOINT_FILE_H
#define TOOLS_LIB_BAKE_CHECKPOINT_FILE_H

#include "tools/lib/playback/play.h"
#include "tools/lib/support/file.h"

/* Comes before the reason why a file that could be opened is refused. It takes the path. */
#define CANNOT_RESUME "cannot resume from the checkpoint %s"

/* Returns once the file is on disk. A failure leaves an older one whole. */
bool checkpoint_file_write(const Play *play, const char *attachment, const char *path,
                           Problem *problem);

/* Sets play->sim. Free attachment->data whether or not it succeeds. */
bool checkpoint_file_read(Play *play, const flue_host *host, const char *path, Bytes *attachment,
                          Problem *problem);

#endif

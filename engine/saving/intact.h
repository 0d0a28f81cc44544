/* Whether a file is a whole and undamaged checkpoint, of a version that can be read. */
#ifndef ENGINE_SAVING_INTACT_H
#define ENGINE_SAVING_INTACT_H

#include "engine/saving/stream.h"

/* The stream must span the whole file. Ranks that share it must all call, and get one answer. */
flue_status check_intact(const Stream *file, flue_error *error);

#endif

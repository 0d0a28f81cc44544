/* What each key does. The help in overlay.c and docs/viewer.md list the same keys. */
#ifndef VIEWER_KEYBOARD_H
#define VIEWER_KEYBOARD_H

#include "viewer/viewer.h"

/* Acts on a key, or on a button that stands for it. A key with no meaning is ignored. */
void handle_key(Viewer *viewer, SDL_Keycode key);

#endif

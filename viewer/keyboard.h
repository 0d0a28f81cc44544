/* What each key does. The help in overlay.c and docs/viewer.md list the same keys. */
#ifndef VIEWER_KEYBOARD_H
#define VIEWER_KEYBOARD_H

#include "viewer/viewer.h"

/* Acts on a key, or on a button that stands for it. A key with no meaning is ignored. */
void handle_key(Viewer *viewer, SDL_Keycode key);

/* Acts on a key of the keyboard, whatever its layout. Most keys act once while they are held. */
void handle_key_event(Viewer *viewer, const SDL_KeyboardEvent *event);

#endif

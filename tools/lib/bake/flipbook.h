/* The last frames of a run, as sheets of tiles for a game engine. */
#ifndef TOOLS_LIB_BAKE_FLIPBOOK_H
#define TOOLS_LIB_BAKE_FLIPBOOK_H

#include "tools/lib/playback/play.h"
#include "tools/lib/render/render.h"

enum { SHEET_COLOR, SHEET_EMISSION, SHEET_MOTION, SHEET_LIGHT_1, SHEET_LIGHT_2, NUM_SHEETS };

typedef struct Flipbook {
    FlipbookLayout layout;
    int tiles, overlap;
    int first_frame, every;
    double tile_seconds;
    Image sheets[NUM_SHEETS]; /* with NULL pixels if not wanted */
    Image shot;
} Flipbook;

/* How many frames a run needs to fill the sheet. */
double flipbook_frames(const FlipbookLayout *layout, int every);

/* Free it whether or not this succeeds. */
bool flipbook_start(Flipbook *book, const Play *play, int frames, int every, Problem *problem);

/* Takes the frame that the play is at, if it is one of the book's. */
bool flipbook_add(Flipbook *book, Renderer *renderer, const Play *play, Problem *problem);

bool flipbook_write(Flipbook *book, const char *folder, Problem *problem);
void flipbook_free(Flipbook *book);

#endif

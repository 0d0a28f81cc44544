/* A flipbook holds the last frames of a run as the tiles of texture sheets, for a game engine. */
#ifndef TOOLS_LIB_BAKE_FLIPBOOK_H
#define TOOLS_LIB_BAKE_FLIPBOOK_H

#include "tools/lib/playback/play.h"
#include "tools/lib/render/render.h"

/* docs/flipbooks.md says what each sheet holds. Those from SHEET_MOTION on are data, not colours.
 * Until they are written, the others hold light from before the tone curve. */
enum { SHEET_COLOR, SHEET_EMISSION, SHEET_MOTION, SHEET_LIGHT_1, SHEET_LIGHT_2, NUM_SHEETS };

typedef struct Flipbook {
    FlipbookLayout layout;
    int tiles;                /* in a sheet */
    int overlap;              /* tiles that a loop cross-fades over; 0 without a loop */
    int first_frame;          /* of the run, which the first tile shows */
    int first_number;         /* the same frame's number in the shot */
    int every;                /* frames from one tile to the next */
    double tile_seconds;      /* the same interval, in s */
    Image sheets[NUM_SHEETS]; /* premultiplied; with NULL pixels if not asked for */
    Image pass;               /* one tile's latest render pass */
    Image effect;             /* a copy of its PASS_EFFECT */
    double total_flame[3];    /* the sum of the flame's colour over all tiles */
    Look look;                /* of the latest tile */
    Camera earlier_camera;    /* of one tile ago; zero until there is one */
} Flipbook;

/* Returns how many frames a run needs to fill the sheets. It is a double so as not to overflow. */
double flipbook_frames(const FlipbookLayout *layout, int every);

/* Prepares a zeroed flipbook for a run that ends at frame `frames`. Free it whether or not this
 * succeeds. */
bool flipbook_start(Flipbook *book, const Play *play, int frames, int every, Problem *problem);

/* Renders the current frame into its tile, if it has one. */
bool flipbook_add(Flipbook *book, Renderer *renderer, const Play *play, Problem *problem);

/* Writes the sheets and flipbook.json. It converts the sheets in place, so call it only once. */
bool flipbook_write(Flipbook *book, const char *folder, Problem *problem);
void flipbook_free(Flipbook *book);

#endif

/* The light of a fire in the physical model: soot's absorption times Planck's law.
 *
 * The smoke holds only the soot that survives the flame. A flame holds several times as much, which
 * forms beside the sheets where fuel burns and is gone soon after. So that soot is taken to be in
 * proportion to the burning rate, whose sum is the same on any grid. */
#ifndef TOOLS_LIB_RENDER_SOOT_H
#define TOOLS_LIB_RENDER_SOOT_H

#include "tools/lib/render/look.h"

/* What the look must know of a scene's fire. */
typedef struct FireScale {
    int32_t fuel; /* one of FLUE_FUEL_ */
    float power;  /* kW of the strongest burner, in 2D for each metre of depth; 0 if unknown */
    int dimensions;
    float grid_height; /* m */
    bool has_open_top;
} FireScale;

/* Changes the defaults of flames to those of the physical model. */
void suit_look_to_real_flames(Look *look, int dimensions);

/* Changes the defaults to those of real soot, dark and as opaque as its field says. */
void suit_look_to_soot(Look *look, const FireScale *fire);

/* Changes the default surroundings to ones that show both a bright flame and dark smoke. */
void surround_with_dusk(Look *look, const FireScale *fire);

/* Returns the look as it is drawn, which in the physical model is exposed for the present fuel.
 * Gas with no soot is dark there, so `flame` is 0, and has gone into `reaction` and `soot`. */
Look drawn_look(const Look *look, flue_sim *sim);

/* Returns the radiance of soot in gas this many K above ambient, relative to a typical flame's. */
float soot_radiance(const Look *look, float above_ambient);

/* Returns the temperature above ambient whose hue, by blackbody_hue, gas is drawn in. */
float soot_hue_kelvin(const Look *look, float above_ambient);

#endif

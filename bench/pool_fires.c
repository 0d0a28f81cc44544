/* A pool fire of 0.3 m and 55 kW, in both models of combustion on one grid, so that their steps can
 * be compared. The 3D grid has cells of 1.5 cm. The simple model is tuned to a flame of about the
 * same size and speed, with no confinement or turbulence, which would add to its cost. */
#include "bench/cases.h"

#define SURROUNDINGS \
    "[time]\n frames = 36\n dt = 0.04\n max_cfl = 4\n" \
    "[boundary]\n all = open\n bottom = wall\n"

#define BURNER_2D \
    "[grid]\n cells = 240 384\n height = 1.44\n" \
    "[emitter pool]\n shape = box\n center = 0.45 0\n size = 0.3 0.03\n"

#define BURNER_3D \
    "[grid]\n cells = 60 96 60\n height = 1.44\n" \
    "[emitter pool]\n shape = cylinder\n center = 0.45 0 0.45\n radius = 0.15\n length = 0.03\n"

/* Both of these go on with the burner's section. */
#define SIMPLE_FIRE \
    "fuel = 1\n temperature = 600\n" \
    "[fluid]\n heat_buoyancy = 0.02\n cooling = 2\n" \
    "[combustion]\n burn_rate = 8\n heat = 1800\n soot = 0.3\n expansion = 2\n"

#define PHYSICAL_FIRE(kilowatts) "power = " #kilowatts "\n [combustion]\n model = physical\n"

#define TEXT(literal) ((const unsigned char *)(literal))

/* In 2D the power is for each metre of depth, and the same for each square metre of the pool. */
const BuiltinScene pool_fire_scenes[] = {
    {.name = "2d/simple", .text = TEXT(SURROUNDINGS BURNER_2D SIMPLE_FIRE)},
    {.name = "2d/physical", .text = TEXT(SURROUNDINGS BURNER_2D PHYSICAL_FIRE(233))},
    {.name = "3d/simple", .text = TEXT(SURROUNDINGS BURNER_3D SIMPLE_FIRE)},
    {.name = "3d/physical", .text = TEXT(SURROUNDINGS BURNER_3D PHYSICAL_FIRE(55))},
    {0}};

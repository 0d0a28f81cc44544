/* The surfaces on which a ray can end in a 3D scene without liquids: solids and the ground. */
#ifndef TOOLS_LIB_RENDER_SURFACES_H
#define TOOLS_LIB_RENDER_SURFACES_H

#include "tools/lib/render/solids_3d.h"

/* Adds the premultiplied colour of what each ray of a tile meets, times its visibility, to the four
 * channels of `color`. Returns whether an edge of a solid shows in the tile. */
bool add_surfaces(const Frame *frame, const Volume *volume, const Solids *solids,
                  const TileRays *rays, const SolidHits *hits, const float visibility[PACKET_RAYS],
                  float color[4][PACKET_RAYS]);

#endif

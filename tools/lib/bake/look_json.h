/* Describes a scene's look to other programs, as members of a JSON object. Each function writes
 * whole lines that end in commas, and no text from the scene. open_in_blender.py reads the
 * members, and docs/flipbooks.md describes the ramps. */
#ifndef TOOLS_LIB_BAKE_LOOK_JSON_H
#define TOOLS_LIB_BAKE_LOOK_JSON_H

#include "tools/lib/playback/play.h"
#include "tools/lib/render/camera.h"

#include <stdio.h>

/* The four ramps, for flipbook.json and smoke.json. */
void write_ramps_json(FILE *stream, const Look *look);

/* All else that open_in_blender.py needs: for its material, and for its camera, light and ground.
 */
void write_material_json(FILE *stream, const Play *play);
void write_stage_json(FILE *stream, const Play *play);

/* The camera that draws a look's picture, even if it asks for a field view. */
Camera camera_of_picture(const Look *look, const flue_info *info);

/* The camera's part of the stage. */
void write_camera_json(FILE *stream, const Scene *scene, const Camera *camera);

#endif

/* The points, springs and faces of the balls and soft shapes that a scene can name. */
#ifndef TOOLS_LIB_SCENE_FILE_FORMS_H
#define TOOLS_LIB_SCENE_FILE_FORMS_H

#include "tools/lib/scene_file/scene.h"

enum { FORM_ROPE, FORM_RIBBON, FORM_JELLY, FORM_BLOB, FORM_CUSTOM };

/* Fills in the body's arrays. Free them whether or not this succeeds. */
bool build_form(const Item *item, int dim, flue_body *body, Problem *problem);
void free_form(flue_body *body);

#endif

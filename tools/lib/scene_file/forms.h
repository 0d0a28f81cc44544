/* Builds the points, springs and faces of the bodies in [balls] and [springs] sections. */
#ifndef TOOLS_LIB_SCENE_FILE_FORMS_H
#define TOOLS_LIB_SCENE_FILE_FORMS_H

#include "tools/lib/scene_file/scene.h"

/* The values of an item's `form`. */
enum { FORM_ROPE, FORM_RIBBON, FORM_JELLY, FORM_BLOB, FORM_CUSTOM };

/* Sets `body` to the item's body, complete with its arrays, ready for flue_add_body. Call free_form
 * whether or not this succeeds. */
bool build_form(const Item *item, int dim, Vector origin, flue_body *body, Problem *problem);

/* Frees the arrays that build_form allocated. */
void free_form(flue_body *body);

#endif

/* Plays a scene's keyframes. Their values depend only on the time, so a checkpoint holds nothing
 * of them. A setting's keyframes end once anything else sets it, be that a [change] or a slider. */
#ifndef TOOLS_LIB_PLAYBACK_KEYFRAMES_H
#define TOOLS_LIB_PLAYBACK_KEYFRAMES_H

#include "tools/lib/playback/play.h"

/* The settings and the waves for the play's next step, before it has a simulation. */
flue_settings starting_settings(const Play *play);
flue_waves starting_waves(const Play *play);

/* A copy of an item to add now, with the values that its keyframes have reached. */
Item item_as_added(const Play *play, const Item *item);

/* Call it once the play has its simulation, its look and its frame, whether new or resumed. */
void start_keyframes(Play *play);

/* Hands the library the values for the take's next step. */
bool play_keyframes(Play *play, Problem *problem);

/* Sets the look for the film's present frame. */
void play_look_keyframes(Play *play);

/* The look with the mean of its keyframes over the film so far, for a material that has none. */
Look mean_look(const Play *play);

/* Gives every keyframed value its strongest, so that the simulation takes all the memory that a
 * run will. It must not be stepped afterwards. */
bool play_strongest_values(Play *play, Problem *problem);

/* Ends the keyframes of the keys that a [change] section sets. */
void end_keyframes_of_change(Play *play, const Section *section);

/* Ends the keyframes of the settings and the look that a program has set since they last did. */
void end_overridden_keyframes(Play *play);

/* Whether keyframes are still setting this key of the settings or the look. */
bool is_keyframed(const Play *play, const flue_param *param);

/* Copies the values that keyframes last gave to such keys. */
void copy_keyframed_values(const Play *play, flue_settings *settings, Look *look);

#endif

#include "tools/lib/playback/warnings.h"

static const char *warning_text(uint32_t warning) {
    switch (warning) {
    case FLUE_WARN_UNCONVERGED:
        return "the pressure solve did not reach the tolerance within max_iterations";
    case FLUE_WARN_SUBSTEPS:
        return "max_substeps was too few to stay below max_cfl";
    case FLUE_WARN_TRAPPED_INFLOW:
        return "an inflow has no way out: obstacles seal it in";
    case FLUE_WARN_PARTICLE_CAP:
        return "some particles were not born, because their capacity was reached";
    case FLUE_WARN_BODY_RESET:
        return "a body blew up and was reset; try more bodies.substeps, or another integrator";
    case FLUE_WARN_LIQUID_CAP:
        return "liquid is held back, because there would be more particles than [liquids] "
               "max_particles allows";
    case FLUE_WARN_OVERFILLED:
        return "the tap is held back, because the sealed space that it fills is full; an open side "
               "or a [drain] would make room";
    case FLUE_WARN_WINDOW:
        return "smoke reached a side of the window that follows it, and some may be lost; raise "
               "[grid] follow_margin";
    default:
        return "the flow reached the speed limit of 1e6 m/s";
    }
}

/* Returns NULL if the warning is about no section. */
static const Section *section_at_fault(const Play *play, uint32_t warning, flue_id held_tap) {
    const bool is_about_taps = warning == FLUE_WARN_LIQUID_CAP || warning == FLUE_WARN_OVERFILLED;
    for (size_t k = 0; k < play->next_item && is_about_taps; k++) {
        if (play->scene->items[k].kind == ITEM_TAP && play->ids[k] == held_tap) {
            return play->scene->items[k].section;
        }
    }
    return warning == FLUE_WARN_LIQUID_CAP ? play->first_held_pour : NULL;
}

Problem describe_warning(const Play *play, uint32_t warning, flue_id held_tap) {
    Problem message = {0};
    snprintf(message.text, sizeof message.text, "%s", warning_text(warning));
    const Section *section = section_at_fault(play, warning, held_tap);
    if (section) {
        add_location(&play->scene->document, section, NULL, &message);
    }
    return message;
}

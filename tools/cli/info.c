/* flue info: the processors, instruction sets and memory that Flue can use on this machine. */
#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/lib/formats/exr.h"
#include "tools/lib/formats/imported_mesh.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/support/queries.h"

const Option info_options[] = {JSON_OPTION, {0}};

/* Refuses positional arguments. The only option, --json, is looked up later. */
static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    (void)context;
    return name || REJECT(problem, "unexpected '%s'", value);
}

/* Prints the machine's instruction sets from the slowest to the fastest, each between two of
 * `quote`, and leaves the name of the last in `best`. */
static void print_isas(const flue_machine *machine, const char *quote, char best[MAX_ISA_NAME]) {
    const char *separator = "";
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        if ((machine->isas >> isa) & 1) {
            isa_name(isa, best);
            printf("%s%s%s%s", separator, quote, best, quote);
            separator = ", ";
        }
    }
}

static void print_json(const flue_machine *machine, bool has_openvdb, bool has_openexr) {
    char best_isa[MAX_ISA_NAME] = "";
    printf("{\"version\": \"%s\", \"cores\": %d, \"hardware_threads\": %d, \"cpu_quota\": %g, "
           "\"threads\": %d, \"isas\": [",
           flue_version(), machine->cores, machine->hardware_threads, machine->cpu_quota,
           machine->default_threads);
    print_isas(machine, "\"", best_isa);
    printf("], \"isa\": \"%s\", \"memory_gb\": %.1f, \"openvdb\": %s, \"openexr\": %s, \"assimp\": "
           "%s}\n",
           best_isa, (double)machine->memory / 1e9, has_openvdb ? "true" : "false",
           has_openexr ? "true" : "false", has_importer() ? "true" : "false");
}

static void print_table(const flue_machine *machine, bool has_openvdb, bool has_openexr) {
    char best_isa[MAX_ISA_NAME] = "";
    printf("version           %s\n", flue_version());
    printf("cores             %d\n", machine->cores);
    printf("hardware threads  %d\n", machine->hardware_threads);
    printf("CPU quota         %g (0 is none)\n", machine->cpu_quota);
    printf("default threads   %d\n", machine->default_threads);
    printf("instruction sets  ");
    print_isas(machine, "", best_isa);
    printf("\n");
    printf("default           %s\n", best_isa);
    printf("memory            %.1f GB\n", (double)machine->memory / 1e9);
    printf("OpenVDB           %s\n", has_openvdb ? "yes" : "no");
    printf("OpenEXR           %s\n", has_openexr ? "yes" : "no");
    printf("Assimp            %s\n", has_importer() ? "yes" : "no");
}

bool command_info(char **words, Problem *problem) {
    CHECK(parse_options(words, info_options, take_option, NULL, problem));
    Problem ignored;
    const bool has_openvdb = vdb_module(&ignored) != NULL;
    const bool has_openexr = check_has_openexr(&ignored);
    const flue_machine machine = this_machine();
    if (has_flag(words, "--json")) {
        print_json(&machine, has_openvdb, has_openexr);
    } else {
        print_table(&machine, has_openvdb, has_openexr);
    }
    return true;
}

/* Ranks stop at SIGUSR1 too. mpirun passes that on and leaves them in peace, and a batch system can
 * send it well before a job's time is up. */
#include "tools/cli/interrupts.h"

#include "tools/lib/support/cluster.h"
#include "tools/lib/system/clock.h"
#include "tools/lib/system/program.h"

/* When mpirun is told to stop, it sends the ranks SIGCONT, and SIGTERM a second later. From the
 * first of those it reads no output, so a rank that printed much would block, and never save. */
#define STALL_SECONDS 2.0

void catch_interrupts(void) {
    catch_stop_signals(cluster != NULL);
}

Requests take_requests(double save_time) {
    Requests requests = {.stop = is_stop_signalled(), .save = seconds_now() >= save_time};
    /* Most steps have neither, and need only one exchange to find that out. */
    if (cluster && cluster->any(requests.stop || requests.save)) {
        requests.stop = cluster->any(requests.stop);
        requests.save = !requests.stop;
    }
    return requests;
}

bool is_output_stalled(void) {
    static double end_of_stall;
    if (take_continue_signal()) {
        end_of_stall = seconds_now() + STALL_SECONDS;
    }
    return seconds_now() < end_of_stall;
}

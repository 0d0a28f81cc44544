/* Ranks stop at SIGUSR1 too. mpirun passes that on and leaves them in peace, and a batch system can
 * send it well before a job's time is up. */
#include "tools/cli/interrupts.h"

#include "tools/lib/support/clock.h"
#include "tools/lib/support/cluster.h"

#include <signal.h>
#include <stdatomic.h>

/* When mpirun is told to stop, it sends the ranks SIGCONT, and SIGTERM a second later. From the
 * first of those it reads no output, so a rank that printed much would block, and never save. */
#define STALL_SECONDS 2.0

static atomic_bool is_stop_asked, has_continued;

static void on_signal(int signal_number) {
    atomic_store(signal_number == SIGCONT ? &has_continued : &is_stop_asked, true);
}

void catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (cluster) {
        sigaction(SIGUSR1, &action, NULL);
        sigaction(SIGCONT, &action, NULL);
    }
}

Requests take_requests(double save_time) {
    Requests requests = {.stop = atomic_load(&is_stop_asked), .save = seconds_now() >= save_time};
    /* Most steps have neither, and need only one exchange to find that out. */
    if (cluster && cluster->any(requests.stop || requests.save)) {
        requests.stop = cluster->any(requests.stop);
        requests.save = !requests.stop;
    }
    return requests;
}

bool is_output_stalled(void) {
    static double end_of_stall;
    if (atomic_exchange(&has_continued, false)) {
        end_of_stall = seconds_now() + STALL_SECONDS;
    }
    return seconds_now() < end_of_stall;
}

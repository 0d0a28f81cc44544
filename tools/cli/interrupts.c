/* When Open MPI's mpirun is told to stop, it sends the ranks SIGCONT, then SIGTERM, and then
 * SIGKILL, a second apart. So ranks save at SIGCONT already. They do not stop, since it also comes
 * when a suspended job goes on. They stop at SIGUSR1, which mpirun passes on with no time limit. */
#include "tools/cli/interrupts.h"

#include "tools/lib/support/clock.h"
#include "tools/lib/support/cluster.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool is_stop_asked, is_save_asked;

static void on_signal(int signal_number) {
    atomic_store(signal_number == SIGCONT ? &is_save_asked : &is_stop_asked, true);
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
    const bool was_save_asked = atomic_exchange(&is_save_asked, false);
    Requests requests = {.stop = atomic_load(&is_stop_asked),
                         .save = was_save_asked || seconds_now() >= save_time};
    /* Most steps have neither, and need only one exchange to find that out. */
    if (cluster && cluster->any(requests.stop || requests.save)) {
        requests.stop = cluster->any(requests.stop);
        requests.save = !requests.stop;
    }
    return requests;
}

/* The count behind the predicted speed-up, on times that are made up. */
#include "bench/critical_path.h"
#include "bench/pass_log.h"
#include "tests/support.h"

static double path_of_equal_blocks(int blocks, int workers) {
    static BlockTime times[MAX_BLOCKS];
    for (int block = 0; block < blocks; block++) {
        times[block] = (BlockTime){.seconds = 1};
    }
    return critical_path(times, blocks, workers);
}

TEST(a_pass_is_shared_no_more_ways_than_it_has_blocks) {
    assert_true(path_of_equal_blocks(4, 1) == 4);
    assert_true(path_of_equal_blocks(4, 2) == 2);
    assert_true(path_of_equal_blocks(4, 64) == 1);
    assert_true(path_of_equal_blocks(512, 64) == 8);
}

TEST(one_block_too_many_costs_a_whole_round) {
    assert_true(path_of_equal_blocks(64, 64) == 1);
    assert_true(path_of_equal_blocks(65, 64) == 2);
}

TEST(an_idle_worker_steals_from_the_far_end) {
    const BlockTime times[] = {{.seconds = 2}, {.seconds = 5}, {.seconds = 4},
                               {.seconds = 1}, {.seconds = 1}, {.seconds = 1}};
    /* The first worker starts with the 4. The second is free at 3, and takes the 2. That leaves the
     * 5 to follow the 4. */
    assert_true(critical_path(times, 6, 2) == 9);
}

TEST(a_seam_waits_for_the_slower_of_its_blocks) {
    const BlockTime slow_first[] = {{.seconds = 5}, {.seconds = 1, .seam_seconds = 2}};
    const BlockTime slow_second[] = {{.seconds = 1}, {.seconds = 5, .seam_seconds = 2}};
    assert_true(critical_path(slow_first, 2, 64) == 7);
    assert_true(critical_path(slow_second, 2, 64) == 7);
    assert_true(critical_path(slow_first, 2, 1) == 8);
}

TEST(the_last_block_to_finish_fills_both_of_its_seams) {
    const BlockTime times[] = {
        {.seconds = 1}, {.seconds = 4, .seam_seconds = 2}, {.seconds = 1, .seam_seconds = 3}};
    assert_true(critical_path(times, 3, 64) == 9);
}

/* Logs serial code, a pass of one block, more serial code, a pass of two, and the step's end. */
static void log_step(PassLog *log, double serial, double first_block, double second_block) {
    Problem problem;
    const BlockTime alone = {.seconds = 10};
    const BlockTime shared[] = {{.seconds = first_block},
                                {.seconds = second_block, .seam_seconds = 1}};
    log->next = 0;
    assert_true(pass_log_add(log, serial, &alone, 1, &problem));
    assert_true(pass_log_add(log, 2, shared, 2, &problem));
    assert_true(pass_log_add(log, 3, NULL, 0, &problem));
}

TEST(an_interruption_in_each_repeat_leaves_the_totals_alone) {
    PassLog log = {0};
    log_step(&log, 1000, 20, 1000);
    log_step(&log, 1, 1000, 30);
    const PassTotals totals = pass_log_totals(&log, 64);
    assert_true(totals.serial_seconds == 1 + 10 + 2 + 3);
    assert_true(totals.shared_seconds == 30 + 1);
    assert_int_equal(totals.shared_passes, 1);
    assert_true(pass_log_totals(&log, 1).shared_seconds == 20 + 30 + 1);
    pass_log_free(&log);
}

TEST(a_repeat_that_is_split_differently_is_refused) {
    PassLog log = {0};
    log_step(&log, 1, 1, 1);
    log.next = 0;
    Problem problem;
    const BlockTime times[2] = {0};
    assert_false(pass_log_add(&log, 1, times, 2, &problem));
    pass_log_free(&log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_is_shared_no_more_ways_than_it_has_blocks),
        cmocka_unit_test(one_block_too_many_costs_a_whole_round),
        cmocka_unit_test(an_idle_worker_steals_from_the_far_end),
        cmocka_unit_test(a_seam_waits_for_the_slower_of_its_blocks),
        cmocka_unit_test(the_last_block_to_finish_fills_both_of_its_seams),
        cmocka_unit_test(an_interruption_in_each_repeat_leaves_the_totals_alone),
        cmocka_unit_test(a_repeat_that_is_split_differently_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A host that links the library. One CPU, two jobs: the one of higher priority starts. */
#include <runorder.h>
#include <stdio.h>

int main(void) {
  const runorder_api* api = runorder_get_api(RUNORDER_ABI_MAJOR);
  const runorder_options options = {.size = sizeof options};
  runorder_instance* instance = NULL;
  if (api == NULL || api->open(&options, &instance, NULL, 0) != RUNORDER_OK) return 1;

  const runorder_pool pool = {1, RUNORDER_UNLIMITED, RUNORDER_UNLIMITED};
  runorder_queue queue = {.backfill_depth = RUNORDER_UNSET};
  const runorder_job jobs[] = {{.id = 1, .ncpus = 1}, {.id = 2, .ncpus = 1, .priority = 5}};
  const runorder_cycle cycle = {.size = sizeof cycle,
                                .pool_size = sizeof pool,
                                .queue_size = sizeof queue,
                                .job_size = sizeof jobs[0],
                                .pools = &pool,
                                .queues = &queue,
                                .jobs = jobs,
                                .pool_count = 1,
                                .queue_count = 1,
                                .job_count = 2};
  runorder_result result = {.size = sizeof result};
  if (api->register_name(instance, "Q", 1, &queue.name) == RUNORDER_OK &&
      api->run(instance, &cycle, RUNORDER_MODE_STARTS, &result) == RUNORDER_OK &&
      result.started_count == 1) {
    printf("job %d starts\n", (int)jobs[result.started[0]].id);
  }
  api->close(instance);
  return 0;
}

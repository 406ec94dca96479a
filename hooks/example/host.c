/* The smallest host: loads the library, and asks which of three jobs start on four CPUs.
 * Usage: example_host [LIBRARY [CONFIG]] */
#include <dlfcn.h>
#include <runorder.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void print_log(void* context, int level, const char* message) {
  (void)context;
  if (level >= RUNORDER_LOG_WARNING) (void)fprintf(stderr, "runorder: %s\n", message);
}

static runorder_status schedule(const runorder_api* api, runorder_instance* instance) {
  runorder_name batch = 0;
  runorder_status status = api->register_name(instance, "batch", strlen("batch"), &batch);
  if (status != RUNORDER_OK) return status;

  const runorder_pool pool = {
      .ncpus = 4, .mem_kb = RUNORDER_UNLIMITED, .ngpus = RUNORDER_UNLIMITED};
  const runorder_queue queue = {.name = batch, .backfill_depth = RUNORDER_UNSET};
  const runorder_job jobs[] = {
      {.id = 101, .ncpus = 3}, {.id = 102, .ncpus = 2}, {.id = 103, .ncpus = 1}};
  const runorder_cycle cycle = {
      .size = sizeof cycle,
      .pool_size = sizeof pool,
      .queue_size = sizeof queue,
      .job_size = sizeof jobs[0],
      .now = time(NULL),
      .pools = &pool,
      .queues = &queue,
      .jobs = jobs,
      .pool_count = 1,
      .queue_count = 1,
      .job_count = sizeof jobs / sizeof jobs[0],
  };
  runorder_result result = {.size = sizeof result};
  status = api->run(instance, &cycle, RUNORDER_MODE_FULL, &result);

  for (uint32_t job = 0; status == RUNORDER_OK && job < cycle.job_count; ++job) {
    const char* why = "";
    status = api->describe_job(instance, job, &why);
    printf("%u %s: %s\n", (unsigned)jobs[job].id, api->reason_code(result.reasons[job]), why);
  }
  return status == RUNORDER_OK ? api->save(instance) : status;
}

static int use(const runorder_api* api, const char* config_path) {
  const runorder_options options = {
      .size = sizeof options, .config_path = config_path, .log = print_log};
  runorder_instance* instance = NULL;
  char error[1024];
  if (api->open(&options, &instance, error, sizeof error) != RUNORDER_OK) {
    (void)fprintf(stderr, "%s\n", error);
    return 1;
  }
  const runorder_status status = schedule(api, instance);
  if (status != RUNORDER_OK) (void)fprintf(stderr, "%s\n", api->last_error(instance));
  api->close(instance);
  return status != RUNORDER_OK;
}

int main(int argc, char** argv) {
  void* library = dlopen(argc > 1 ? argv[1] : "librunorder.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    (void)fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  runorder_get_api_function get_api = NULL;
  *(void**)&get_api = dlsym(library, RUNORDER_ENTRY_NAME); /* C99 has no such cast */
  const runorder_api* api = get_api == NULL ? NULL : get_api(RUNORDER_ABI_MAJOR);
  if (api == NULL) (void)fprintf(stderr, "the library lacks ABI %d\n", RUNORDER_ABI_MAJOR);
  const int failed = api == NULL || use(api, argc > 2 ? argv[2] : NULL);
  dlclose(library);
  return failed;
}

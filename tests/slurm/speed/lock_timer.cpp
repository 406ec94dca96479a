// Preloaded into slurmctld, this times both priority plugins in the same way and from outside. Each
// time one of their threads goes to sleep after taking locks, it appends to $LOCK_TIMER_LOG its
// name and, in CPU milliseconds, the time under locks and in all.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct ThreadTimes {
  char name[16] = {};
  bool is_timed = false;
  int depth = 0;
  double locked_at = 0;
  double locked = 0;
  double woke_at = 0;
};
thread_local ThreadTimes times;

double cpu_milliseconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) * 1e3 + static_cast<double>(used.tv_nsec) / 1e6;
}

void note_lock() {
  if (times.is_timed && times.depth++ == 0) times.locked_at = cpu_milliseconds();
}

// A thread has named itself by the time that it first sleeps.
void note_sleep() {
  if (times.name[0] == '\0') {
    prctl(PR_GET_NAME, times.name);
    times.is_timed =
        std::strcmp(times.name, "decay") == 0 || std::strcmp(times.name, "runorder") == 0;
  }
  if (!times.is_timed || times.locked == 0) return;
  const double now = cpu_milliseconds();
  const int log = open(std::getenv("LOCK_TIMER_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0644);
  dprintf(log, "%s %f %f\n", times.name, times.locked, now - times.woke_at);
  close(log);
  times.locked = 0;
  times.woke_at = now;
}

template <typename Function>
Function* next(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) {
  static auto* const real = next(pthread_rwlock_rdlock, __func__);
  note_lock();
  return real(lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) {
  static auto* const real = next(pthread_rwlock_wrlock, __func__);
  note_lock();
  return real(lock);
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  static auto* const real = next(pthread_rwlock_unlock, __func__);
  if (times.is_timed && --times.depth == 0) times.locked += cpu_milliseconds() - times.locked_at;
  return real(lock);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until) {
  static auto* const real = next(pthread_cond_clockwait, __func__);
  note_sleep();
  return real(condition, mutex, clock, until);
}

// Multifactor recalculates once a minute at most. Here it does so when $LOCK_TIMER_WAKE appears.
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
  static auto* const real = next(pthread_cond_timedwait, __func__);
  note_sleep();
  if (std::strcmp(times.name, "decay") != 0) return real(condition, mutex, until);
  int result = ETIMEDOUT;
  while (result == ETIMEDOUT && unlink(std::getenv("LOCK_TIMER_WAKE")) != 0) {
    const timespec soon{time(nullptr) + 2, 0};
    result = real(condition, mutex, &soon);
  }
  return result;
}

}  // extern "C"
#pragma GCC visibility pop

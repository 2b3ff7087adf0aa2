// The part of pthreads that CPython uses, on top of scheduler.c.
#define Py_BUILD_CORE
#include "scheduler.h"

#include "pycore_pystate.h"
#include "pycore_time.h"

// A stack grows on demand for Python code (see stack.c), so its first size
// limits only the recursion that stays in C.
enum { MIN_STACK = 1 << 20, MAX_STACK = 8 << 20 };

typedef struct {
    ijfw_queue waiters;
    bool monotonic;
} condition;

static_assert(sizeof(condition) <= sizeof(pthread_cond_t), "a condition must fit");

static bool key_in_use[IJFW_MAX_KEYS];

// Threads

int pthread_attr_init(pthread_attr_t *attributes) { return pthread_attr_setstacksize(attributes, 0); }
int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
    *(size_t *)attributes = Py_MIN(Py_MAX(size, MIN_STACK), MAX_STACK) & ~(size_t)15;
    return 0;
}

static void run_routine(ijfw_thread *thread) {
    thread->routine(thread->argument);
    thread->finished = true;
    ijfw_wake(&thread->joiners);
    if (thread->detached) {
        free(thread);
    }
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument) {
    ijfw_thread *thread = malloc(sizeof *thread);
    if (!thread) {
        return EAGAIN;
    }
    *thread = (ijfw_thread){
        .body = run_routine,
        .stack_size = attributes ? *(const size_t *)attributes : MIN_STACK,
        .routine = routine,
        .argument = argument,
    };
    if (!ijfw_spawn(thread)) {
        free(thread);
        return EAGAIN;
    }
    *id = (pthread_t)thread;
    return 0;
}

int pthread_detach(pthread_t id) {
    ijfw_thread *thread = (ijfw_thread *)id;
    thread->detached = true;
    if (thread->finished) {
        free(thread);
    }
    return 0;
}

// CPython's routines have no result.
int pthread_join(pthread_t id, void **result) {
    ijfw_thread *thread = (ijfw_thread *)id;
    while (!thread->finished) {
        ijfw_wait(&thread->joiners, IJFW_NEVER);
    }
    return pthread_detach(id);
}

pthread_t pthread_self(void) { return (pthread_t)ijfw_current_thread; }

// CPython calls this only for a thread that outlives its interpreter.
int pthread_exit(void *result) {
    for (ijfw_queue nobody = {0};;) {
        ijfw_wait(&nobody, IJFW_NEVER);
    }
}

// Mutexes. CPython never waits while it holds one, so none is ever found locked.

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) { return 0; }
int pthread_mutex_destroy(pthread_mutex_t *mutex) { return 0; }
int pthread_mutex_trylock(pthread_mutex_t *mutex) { return 0; }
int pthread_mutex_lock(pthread_mutex_t *mutex) { return 0; }
int pthread_mutex_unlock(pthread_mutex_t *mutex) { return 0; }

// Conditions

int pthread_condattr_init(pthread_condattr_t *attributes) {
    return pthread_condattr_setclock(attributes, CLOCK_REALTIME);
}

int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock) {
    attributes->__attr = clock == CLOCK_MONOTONIC;
    return 0;
}

int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attributes) {
    *(condition *)cond = (condition){.monotonic = attributes && attributes->__attr};
    return 0;
}

// Only a dropped thread can still be waiting, and its timer must not find the queue freed.
int pthread_cond_destroy(pthread_cond_t *cond) {
    while (((condition *)cond)->waiters.first) {
        pthread_cond_signal(cond);
    }
    return 0;
}

int pthread_cond_signal(pthread_cond_t *cond) {
    ijfw_queue *waiters = &((condition *)cond)->waiters;
    if (waiters->first) {
        ijfw_wake(waiters);
    }
    return 0;
}

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    ijfw_wait(&((condition *)cond)->waiters, IJFW_NEVER);
    return 0;
}

static PyTime_t nanoseconds(const struct timespec *time) {
    const PyTime_t second = 1000000000;
    return time->tv_sec < IJFW_NEVER / second ? time->tv_sec * second + time->tv_nsec : IJFW_NEVER;
}

static PyTime_t deadline_at(const struct timespec *time, bool monotonic) {
    if (monotonic) {
        return nanoseconds(time);
    }
    PyTime_t wall_clock;
    (void)PyTime_TimeRaw(&wall_clock);
    return _PyTime_Add(ijfw_now(), nanoseconds(time) - wall_clock);
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *time) {
    condition *self = (condition *)cond;
    return ijfw_wait(&self->waiters, deadline_at(time, self->monotonic)) ? 0 : ETIMEDOUT;
}

// Sleeping

int __real_clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *);

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left) {
    if (_PyThreadState_GET()) { // with the GIL held, nobody else can run
        return __real_clock_nanosleep(clock, flags, time, left);
    }
    PyTime_t deadline = flags & TIMER_ABSTIME ? deadline_at(time, clock == CLOCK_MONOTONIC)
                                              : _PyTime_Add(ijfw_now(), nanoseconds(time));
    ijfw_queue nobody = {0};
    return ijfw_wait(&nobody, deadline) ? EINTR : 0;
}

// Thread-specific values. CPython uses no destructors.

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    for (*key = 0; *key < IJFW_MAX_KEYS; ++*key) {
        if (!key_in_use[*key]) {
            key_in_use[*key] = true;
            return 0;
        }
    }
    return EAGAIN;
}

int pthread_key_delete(pthread_key_t key) {
    key_in_use[key] = false;
    return pthread_setspecific(key, NULL);
}

void *pthread_getspecific(pthread_key_t key) { return ijfw_current_thread->values[key]; }

int pthread_setspecific(pthread_key_t key, const void *value) {
    ijfw_current_thread->values[key] = (void *)value;
    return 0;
}

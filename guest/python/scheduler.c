// Decides which thread runs. The host only switches native stacks and marks the
// end of a time slice. A switch happens only while the GIL is free, so nobody ever
// waits for that.
#define Py_BUILD_CORE
#include "scheduler.h"

#include "ijfw.h"
#include "pycore_ceval.h"
#include "pycore_pystate.h"
#include "spaces.h"
#include "stack.h"

// The bit of a thread's eval breaker that the host sets; CPython leaves it unused.
enum { SLICE_OVER = 1 << 7 };

// Kept clear at the top of a thread's stack, where free() writes while it is in use.
enum { STACK_MARGIN = 16 };

IJFW_IMPORT("thread_spawn") int32_t host_spawn(ijfw_thread *id, uintptr_t *volatile *breaker);
IJFW_IMPORT("thread_switch") void host_switch(ijfw_thread *id);

int __real_clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *);

static const char deadlock_message[] =
    "deadlock: this wait can never end, because every other thread has finished "
    "or is also waiting without a timeout";

static ijfw_thread main_thread;
ijfw_thread *ijfw_current_thread = &main_thread;

static ijfw_queue ready;
static ijfw_thread *timers; // soonest first
static uintptr_t *volatile current_breaker;
static bool main_only;
static int unreported_deadlocks;

PyTime_t ijfw_now(void) {
    PyTime_t now;
    (void)PyTime_MonotonicRaw(&now);
    return now;
}

static void enqueue(ijfw_queue *queue, ijfw_thread *thread) {
    *(queue->first ? &queue->last->next : &queue->first) = thread;
    queue->last = thread;
    thread->queue = queue;
    thread->next = NULL;
}

static void dequeue(ijfw_thread *thread) {
    ijfw_queue *queue = thread->queue;
    ijfw_thread *previous = NULL;
    for (ijfw_thread *other = queue->first; other != thread; other = other->next) {
        previous = other;
    }
    *(previous ? &previous->next : &queue->first) = thread->next;
    if (queue->last == thread) {
        queue->last = previous;
    }
    thread->queue = NULL;
}

static void add_timer(ijfw_thread *thread) {
    ijfw_thread **link = &timers;
    while (*link && (*link)->deadline <= thread->deadline) {
        link = &(*link)->next_timer;
    }
    thread->next_timer = *link;
    *link = thread;
}

static void end_wait(ijfw_thread *thread, bool timed_out) {
    if (thread->deadline != IJFW_NEVER) {
        ijfw_thread **link = &timers;
        while (*link != thread) {
            link = &(*link)->next_timer;
        }
        *link = thread->next_timer;
    }
    dequeue(thread);
    thread->timed_out = timed_out;
    enqueue(&ready, thread);
}

void ijfw_wake(ijfw_queue *queue) {
    if (queue->first) {
        end_wait(queue->first, false);
    }
}

void ijfw_interrupt(ijfw_thread *thread) {
    if (thread->queue && thread->queue != &ready) {
        end_wait(thread, false);
    }
}

void ijfw_wake_main(void) { ijfw_interrupt(&main_thread); }

static void expire_timers(void) {
    if (timers) {
        for (PyTime_t now = ijfw_now(); timers && timers->deadline <= now;) {
            end_wait(timers, true);
        }
    }
}

static int raise_deadlock(void *unused) {
    unreported_deadlocks = 0;
    PyErr_SetString(PyExc_RuntimeError, deadlock_message);
    return -1;
}

static void interrupt_main_thread(void) {
    if (unreported_deadlocks++) {
        // It went back to waiting: it is in one of the waits that ignore signals.
        fprintf(stderr, "RuntimeError: %s\n", deadlock_message);
        _Exit(1);
    }
    Py_AddPendingCall(raise_deadlock, NULL);
    end_wait(&main_thread, false);
}

// Takes the thread to run next, sleeping until there is one.
static ijfw_thread *choose(void) {
    for (;;) {
        expire_timers();
        ijfw_thread *thread = ready.first;
        if (thread) {
            dequeue(thread);
            if (!main_only || thread == &main_thread) {
                return thread;
            }
        } else if (timers) {
            struct timespec until = {timers->deadline / 1000000000, timers->deadline % 1000000000};
            __real_clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        } else {
            interrupt_main_thread();
        }
    }
}

static ijfw_thread *host_id(ijfw_thread *thread) { return thread == &main_thread ? NULL : thread; }

static void set_state(PyThreadState *state) {
    ijfw_current_thread->state = state;
    current_breaker = state ? &state->eval_breaker : NULL;
}

// Returns when the current thread, which is in some queue, is chosen again.
static void run_others(void) {
    int error = errno;
    ijfw_thread *self = ijfw_current_thread, *next = choose();
    if (next != self) {
        ijfw_stack stack = ijfw_current_stack;
        PyThreadState *attached = _Py_tss_tstate;
        char *pointer = ijfw_stack_pointer();
        host_switch(host_id(next));
        ijfw_set_stack_pointer(pointer);
        _Py_tss_tstate = attached;
        ijfw_current_stack = stack;
        ijfw_current_thread = self;
        set_state(self->state);
        ijfw_use_space(self->space);
    }
    errno = error;
}

bool ijfw_wait(ijfw_queue *queue, PyTime_t deadline) {
    ijfw_thread *self = ijfw_current_thread;
    enqueue(queue, self);
    self->deadline = deadline;
    if (deadline != IJFW_NEVER) {
        add_timer(self);
    }
    run_others();
    return !self->timed_out;
}

bool ijfw_spawn(ijfw_thread *thread) {
    thread->stack = main_only ? NULL : malloc(thread->stack_size);
    if (!thread->stack || host_spawn(thread, &current_breaker) != 0) {
        free(thread->stack);
        return false;
    }
    if (ijfw_current_thread == &main_thread) {
        set_state(_PyRuntime.main_tstate);
    }
    thread->space = Py_XNewRef(ijfw_current_thread->space);
    enqueue(&ready, thread);
    return true;
}

void ijfw_drop_threads(void) {
    if (main_thread.state) {
        main_only = true;
    }
}

static __attribute__((noinline)) ijfw_thread *run_thread(ijfw_thread *thread) {
    char *stack = thread->stack;
    _Py_tss_tstate = NULL;
    ijfw_current_stack = (ijfw_stack){.floor = stack};
    ijfw_current_thread = thread;
    set_state(NULL);
    ijfw_use_space(thread->space);
    thread->body(thread);
    ijfw_thread *next = choose();
    free(stack);
    return host_id(next);
}

// Runs a thread to its end, and returns the one to run next.
IJFW_EXPORT("ijfw_thread") ijfw_thread *ijfw_enter_thread(ijfw_thread *thread) {
    ijfw_set_stack_pointer(thread->stack + thread->stack_size - STACK_MARGIN);
    return run_thread(thread);
}

// The linker puts the functions below in front of CPython's.

void __real__PyThreadState_Bind(PyThreadState *state);
void __wrap__PyThreadState_Bind(PyThreadState *state) {
    __real__PyThreadState_Bind(state);
    ijfw_thread *self = ijfw_current_thread;
    if (self != &main_thread) {
        state->c_recursion_remaining = ijfw_stack_units(ijfw_stack_pointer() - ijfw_current_stack.floor);
        if (!self->state) {
            set_state(state);
        }
    }
}

void __real__PyThreadState_DeleteCurrent(PyThreadState *state);
void __wrap__PyThreadState_DeleteCurrent(PyThreadState *state) {
    if (ijfw_current_thread->state == state) {
        set_state(NULL);
    }
    __real__PyThreadState_DeleteCurrent(state);
}

int __real__Py_HandlePending(PyThreadState *state);
int __wrap__Py_HandlePending(PyThreadState *state) {
    if (state->eval_breaker & SLICE_OVER) {
        state->eval_breaker &= ~SLICE_OVER;
        Py_BEGIN_ALLOW_THREADS
        expire_timers();
        enqueue(&ready, ijfw_current_thread);
        run_others();
        Py_END_ALLOW_THREADS
    }
    return __real__Py_HandlePending(state);
}

// Cooperative threads: one runs at a time, until it waits or its time slice ends.
// See "Threads" in docs/contributing/guest-abi.md.
#ifndef IJFW_PYTHON_SCHEDULER_H
#define IJFW_PYTHON_SCHEDULER_H

#include <Python.h>
#include <stdbool.h>

#define IJFW_NEVER PyTime_MAX

enum { IJFW_MAX_KEYS = 16 };

typedef struct ijfw_thread ijfw_thread;

// Threads in the order of their arrival. Zeroed memory is an empty queue.
typedef struct {
    ijfw_thread *first, *last;
} ijfw_queue;

struct ijfw_thread {
    void (*body)(ijfw_thread *);
    char *stack;
    size_t stack_size;
    PyThreadState *state; // NULL before and after the thread runs Python code
    PyObject *space;      // see spaces.h

    ijfw_queue *queue; // the one that it is in, if any
    ijfw_thread *next;
    PyTime_t deadline; // on the monotonic clock
    ijfw_thread *next_timer;
    bool timed_out;

    // For threads.c.
    void *(*routine)(void *);
    void *argument;
    void *values[IJFW_MAX_KEYS];
    ijfw_queue joiners;
    bool finished, detached;
};

extern ijfw_thread *ijfw_current_thread;

// Makes a thread with a body and a stack_size ready to run, if there is room for it.
// The body may free the thread as its last act.
bool ijfw_spawn(ijfw_thread *thread);

// Runs other threads until this one is woken from queue (true) or the deadline
// passes (false). If no thread can ever run again, the main thread is woken with a
// RuntimeError pending, as it would be for a signal.
bool ijfw_wait(ijfw_queue *queue, PyTime_t deadline);

// Makes the first thread of a queue ready to run, if there is one.
void ijfw_wake(ijfw_queue *queue);

// Ends a thread's wait, if it is in one, so that it sees a pending exception or signal.
void ijfw_interrupt(ijfw_thread *thread);
void ijfw_wake_main(void);

// From now on only the main thread runs.
void ijfw_drop_threads(void);

PyTime_t ijfw_now(void);

#endif

// A space is a list: its id, then pairs of a shared object and one with the space's own contents.
#define Py_BUILD_CORE
#include "spaces.h"

#include "pycore_pystate.h"
#include "scheduler.h"

static PyObject *in_force;

#define SWAP(a, b)              \
    do {                        \
        __typeof__(a) kept = a; \
        a = b;                  \
        b = kept;               \
    } while (0)

// A small set's table lies within it.
static void exchange_sets(PySetObject *a, PySetObject *b) {
    SWAP(a->fill, b->fill);
    SWAP(a->used, b->used);
    SWAP(a->mask, b->mask);
    SWAP(a->finger, b->finger);
    for (int i = 0; i < PySet_MINSIZE; i++) {
        SWAP(a->smalltable[i], b->smalltable[i]);
    }
    setentry *for_b = a->table == a->smalltable ? b->smalltable : a->table;
    a->table = b->table == b->smalltable ? a->smalltable : b->table;
    b->table = for_b;
}

static void exchange(PyObject *shared, PyObject *own) {
    if (PyDict_CheckExact(own)) {
        // Specialized instructions check the version of the keys, which moves with them.
        PyDictObject *a = (PyDictObject *)shared, *b = (PyDictObject *)own;
        SWAP(a->ma_used, b->ma_used);
        SWAP(a->ma_keys, b->ma_keys);
    } else if (PyList_CheckExact(own)) {
        PyListObject *a = (PyListObject *)shared, *b = (PyListObject *)own;
        SWAP(a->ob_base.ob_size, b->ob_base.ob_size);
        SWAP(a->ob_item, b->ob_item);
        SWAP(a->allocated, b->allocated);
    } else if (PySet_CheckExact(own)) {
        exchange_sets((PySetObject *)shared, (PySetObject *)own);
    } else { // a generator, whose state is plain words
        uint32_t *a = (uint32_t *)(shared + 1), *b = (uint32_t *)(own + 1);
        for (size_t i = 0; i < (Py_TYPE(own)->tp_basicsize - sizeof *own) / sizeof *a; i++) {
            SWAP(a[i], b[i]);
        }
    }
}

static bool can_exchange(PyObject *shared, PyObject *own) {
    if (!PyObject_TypeCheck(shared, Py_TYPE(own))) {
        return false;
    }
    if (PyDict_CheckExact(own)) { // an instance may hold the values of its dictionary
        return !PyODict_Check(shared) && !((PyDictObject *)shared)->ma_values && !((PyDictObject *)own)->ma_values;
    }
    return PyList_CheckExact(own) || PySet_CheckExact(own) || !strcmp(Py_TYPE(own)->tp_name, "_random.Random");
}

static void exchange_all(PyObject *space) {
    for (Py_ssize_t i = 1; space && i < PyList_GET_SIZE(space); i += 2) {
        exchange(PyList_GET_ITEM(space, i), PyList_GET_ITEM(space, i + 1));
    }
}

void ijfw_use_space(PyObject *space) {
    if (space != in_force) {
        exchange_all(in_force);
        exchange_all(in_force = space);
    }
}

static pid_t id_of(PyObject *space) { return space ? PyLong_AsInt(PyList_GET_ITEM(space, 0)) : getpid(); }

pid_t ijfw_space_id(void) { return id_of(in_force); }

static void move_to(PyObject *space) {
    ijfw_use_space(space);
    Py_XSETREF(ijfw_current_thread->space, Py_XNewRef(space));
}

PyObject *ijfw_enter_space(PyObject *module, PyObject *arguments) {
    int id;
    PyObject *pairs, *shared, *own;
    if (!PyArg_ParseTuple(arguments, "iO!", &id, &PyList_Type, &pairs)) {
        return NULL;
    }
    PyObject *space = Py_BuildValue("[i]", id);
    for (Py_ssize_t i = 0; space && i < PyList_GET_SIZE(pairs); i++) {
        if (!PyArg_Parse(PyList_GET_ITEM(pairs, i), "(OO)", &shared, &own) ||
            (can_exchange(shared, own) && (PyList_Append(space, shared) < 0 || PyList_Append(space, own) < 0))) {
            Py_CLEAR(space);
        }
    }
    if (!space) {
        return NULL;
    }
    move_to(space);
    Py_DECREF(space);
    Py_RETURN_NONE;
}

PyObject *ijfw_end_space(PyObject *module, PyObject *id) {
    int wanted = PyLong_AsInt(id);
    if (wanted == -1 && PyErr_Occurred()) {
        return NULL;
    }
    for (PyThreadState *state = PyInterpreterState_ThreadHead(PyInterpreterState_Get()); state; state = state->next) {
        ijfw_thread *thread = (ijfw_thread *)state->thread_id;
        if (thread && thread != ijfw_current_thread && thread->space && id_of(thread->space) == wanted) {
            PyThreadState_SetAsyncExc(state->thread_id, PyExc_SystemExit);
            ijfw_interrupt(thread);
        }
    }
    Py_RETURN_NONE;
}

int ijfw_check_ended(void) {
    PyThreadState *state = _PyThreadState_GET();
    if (!state->async_exc) {
        return 0;
    }
    PyErr_SetNone(state->async_exc);
    Py_CLEAR(state->async_exc);
    return -1;
}

// The linker puts the functions below in front of CPython's.

// An interrupted wait for a lock calls this.
int __real_Py_MakePendingCalls(void);
int __wrap_Py_MakePendingCalls(void) { return ijfw_check_ended() < 0 ? -1 : __real_Py_MakePendingCalls(); }

// A thread calls this as it ends, while it can still run the finalizers of what it lets go.
void __real_PyThreadState_Clear(PyThreadState *state);
void __wrap_PyThreadState_Clear(PyThreadState *state) {
    if (state == ijfw_current_thread->state) {
        move_to(NULL);
    }
    __real_PyThreadState_Clear(state);
}

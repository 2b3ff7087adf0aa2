// Part of internals.c: what interpreter.h shares with QuickJS's own interpreter, which
// a patch turns into a function that runs one instruction.

// A call of a function in bytecode. The patch relies on the names of the fields.
typedef struct Call {
    JSStackFrame *sf;
    JSContext *ctx, *caller_ctx;
    struct JSFunctionBytecode *b;
    JSVarRef **var_refs;
    JSValue *local_buf, *argv, *sp;
    const uint8_t *pc;
    int argc;
    JSValue this_obj, new_target;
} Call;

// Opens run_instruction, which runs the instruction at call->pc, or else handles the pending exception.
// When that ends or suspends the call, it leaves the frame and returns the result.
#define BEGIN_RUN_INSTRUCTION                                             \
    static no_inline JSValue run_instruction(Call *call, bool throwing) { \
        TAKE_STACK(256);                                                  \
        JSStackFrame *sf = call->sf;                                      \
        JSContext *ctx = call->ctx;                                       \
        const uint8_t *pc = call->pc;                                     \
        JSValue *sp = call->sp, *pval, ret_val;                           \
        int opcode, i;                                                    \
        if (throwing) goto exception;

#define SWITCH(pc) switch (opcode = *pc++)
#define CASE(op) case op
#define DEFAULT default
#define BREAK goto unfinished

#define RETURN_UNFINISHED \
    unfinished:           \
    call->pc = pc;        \
    call->sp = sp;        \
    return UNFINISHED;

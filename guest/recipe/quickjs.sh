# Builds quickjs.wasm: QuickJS with the edits below, and guest/quickjs.
# shellcheck shell=bash

QUICKJS_BUILD=$BUILD/quickjs
QUICKJS_STACK=$((8 << 20)) # quickjs/main.c sets the depth check below this

# edit_quickjs SED_SCRIPT [FILE]: changes the copy of FILE, else of quickjs.c, and fails if nothing matched.
edit_quickjs() {
	local file=${2:-quickjs.c}
	sed "$1" "$file" >edited.c
	! cmp -s "$file" edited.c || die "this edit no longer applies to QuickJS: $1"
	mv edited.c "$file"
}

# The functions that these edits call are in quickjs/internals.c.
adapt_quickjs() {
	sed -i '/#include <setjmp.h>/d' dtoa.c
	edit_quickjs '/^#define CONFIG_ATOMICS/d'

	# The interpreter becomes run_instruction of call.h, which interpreter.h falls back on.
	local body='/^BEGIN_RUN_INSTRUCTION/,/^}/'
	edit_quickjs '/^static JSValue JS_CallInternal(JSContext \*caller_ctx,/,/^ restart:/ c #include "call.h"\nBEGIN_RUN_INSTRUCTION'
	edit_quickjs "$body {s/^ exception:/RETURN_UNFINISHED &/; s/goto restart/BREAK/}"
	edit_quickjs "$body s/\<\(caller_ctx\|b\|var_refs\|local_buf\|argc\|argv\|this_obj\|new_target\)\>/call->&/g"
	edit_quickjs "$body {s/\<\(var\|arg\)_buf\>/sf->&/g; s/stack_buf/(sf->var_buf + call->b->var_count)/g}"
	edit_quickjs "$body {s/func_obj/sf->cur_func/g; s/\<rt\>/ctx->rt/g}"
	edit_quickjs "$body s/= p->u.func.home_object/= JS_VALUE_GET_OBJ(sf->cur_func)->u.func.home_object/"
	edit_quickjs '/^static JSValue js_call_c_function(/ {N;N;/;$/!s/js_call_c_function/run_c_function/}'

	# Shorter ways for the usual cases, with the help of shortcuts.h and regexp.c.
	edit_quickjs 's/^int JS_DefinePropertyValue(/static no_inline int define_any_value(/'
	edit_quickjs 's/return JS_ToStringInternal(ctx, val, \(FALSE\|TRUE\));/if (JS_VALUE_GET_TAG(val) == JS_TAG_STRING) return JS_DupValue(ctx, val); &/'
	edit_quickjs '/^static __exception int js_get_length\(32\|64\)(.*,$/,/^}/ s/JSValue len_val;/& int known = plain_length(obj); if (known >= 0) { *pres = known; return 0; }/'
	edit_quickjs '/^static JSValue js_array_push(/,/^}/ s/if (JS_SetProperty(ctx, obj, JS_ATOM_length,/if (plain_length(obj) != newLen) &/'
	edit_quickjs '/^static int string_indexof_char(/,/^}/ s/if ((c & ~0xff) == 0) {/& return find_byte(p->u.str8, c, from, len);/'
	edit_quickjs '/^static JSValue js_string_indexOf(/,/^}/ s/if (len >= v_len && inc/if (!lastIndexOf) ret = string_indexof(p, p1, start); else &/'
	edit_quickjs '/^static JSValue js_string_includes(/,/^}/ s/if (start >= 0 && start <= stop)/if (magic == 0) ret = string_indexof(p, p1, start) >= 0; else &/'
	edit_quickjs 's/^                q = 0;/const uint8_t *past = take_repeats(UNIT_WIDTH(s), pc1, cptr, cbuf_end, quant_max); & if (past) q = (past - cptr) >> cbuf_type, cptr = past; else/' libregexp.c
	edit_quickjs '/^        case REOP_any:/,/break/ s/GET_CHAR(.*/& cptr = next_candidate(UNIT_WIDTH(s), s->multi_line, pc, cptr, cbuf_end);/' libregexp.c

	# Promises start in promises.h.
	edit_quickjs '/^static JSValue js_new_promise_capability(/ {N;N;/;$/!s/js_new_promise_capability/construct_promise/}'
	edit_quickjs '/^static JSValue js_promise_resolve(/ {N;/;$/!s/js_promise_resolve/resolve_any_value/}'

	# Memory comes from heap.h.
	edit_quickjs 's/rt->mf\.js_\(malloc\|free\|realloc\|malloc_usable_size\)(/heap_\1(/'

	# Errors read as they do in Node.
	edit_quickjs 's/^static void build_backtrace(/static void unused_backtrace(/'
	edit_quickjs 's/JS_ThrowInternalError(ctx, "stack overflow")/JS_ThrowRangeError(ctx, "Maximum call stack size exceeded")/'
	edit_quickjs 's/JS_ThrowInternalError(\(.*\), "string too long")/JS_ThrowRangeError(\1, "Invalid string length")/'
	edit_quickjs 's/"invalid array length"/"Invalid array length"/'
	edit_quickjs "s/\"'%s' is not defined\"/\"%s is not defined\"/"
	edit_quickjs "s/\"%s is not initialized\"/\"Cannot access '%s' before initialization\"/"
	edit_quickjs "s/\"cannot read property '%s' of \([a-z]*\)\"/\"Cannot read properties of \1 (reading '%s')\"/"
	edit_quickjs "s/\"cannot set property '%s' of \([a-z]*\)\"/\"Cannot set properties of \1 (setting '%s')\"/"
	edit_quickjs 's/JS_ThrowTypeError(ctx, "circular reference")/JS_ThrowTypeError(ctx, "Converting circular structure to JSON")/'
	edit_quickjs '/^static JSValue JS_CallConstructorInternal(.*,$/,/^}/ s/JS_ThrowTypeError(ctx, "not a \(function\|constructor\)")/throw_is_not(ctx, func_obj, "a constructor")/'
	edit_quickjs '/^static int check_function(.*)$/,/^}/ s/JS_ThrowTypeError(ctx, "not a function")/throw_is_not(ctx, obj, "a function")/'
	edit_quickjs '/^static JSValue JS_GetIterator(/,/^}/ s/JS_ThrowTypeError(ctx, "value is not iterable")/throw_is_not(ctx, obj, "iterable")/'
	edit_quickjs '/^static JSValue JS_GetIterator(/,/^}/ s/^    if (is_async) {/if (JS_IsUndefined(obj) || JS_IsNull(obj)) return throw_is_not(ctx, obj, "iterable"); &/'
	edit_quickjs 's/^    iterator = JS_GetProperty(ctx, sp\[-1\], JS_ATOM_Symbol_iterator);/if (JS_IsUndefined(sp[-1]) || JS_IsNull(sp[-1])) { throw_is_not(ctx, sp[-1], "iterable"); return -1; } &/'
	edit_quickjs 's/JS_ThrowTypeError(ctx, "cannot read property of %s", .*);/throw_unreadable(ctx, this_obj, prop);/'
	edit_quickjs '/^static JSValue js_json_parse(/,/^}/ s/^        return obj;/return throw_bad_json(ctx, argv[0]);/'
	edit_quickjs 's/"cannot convert bigint to number"/is_arithmetic(ctx) ? "Cannot mix BigInt and other types, use explicit conversions" : "Cannot convert a BigInt value to a number"/'
	edit_quickjs 's/"BigInt division by zero"/"Division by zero"/'
	edit_quickjs 's/"cannot convert to object"/"Cannot convert undefined or null to object"/'
	edit_quickjs 's/"empty array"/"Reduce of empty array with no initial value"/'
	edit_quickjs 's/"Date value is NaN"/"Invalid time value"/'
	edit_quickjs "s/JS_ThrowTypeErrorAtom(ctx, \"'%s' is read-only\", atom)/JS_ThrowTypeErrorAtom(ctx, \"Cannot assign to read only property '%s' of object '#<Object>'\", atom)/"
	edit_quickjs '/type == JS_THROW_VAR_RO)/,+1 s/JS_ThrowTypeErrorReadOnly(.*);/JS_ThrowTypeError(ctx, "Assignment to constant variable.");/'
	edit_quickjs '/CASE(OP_to_object):/,/BREAK/ s/JS_ToObject(ctx, sp\[-1\])/destructured_object(ctx, sp[-1], call->b, pc)/'
	edit_quickjs "/^int JS_SetPropertyInternal(/,/^}/ s/JS_ThrowTypeErrorReadOnly(ctx, flags, prop)/throw_fixed_property(ctx, flags, \"Cannot assign to read only property '%s' of object '%s'\", prop, this_obj)/"
	edit_quickjs '/^int JS_SetPropertyInternal(/,/^}/ s/"object is not extensible"/"Cannot add property %s, object is not extensible", ATOM_TEXT(prop)/'
	edit_quickjs 's/flags, "object is not extensible"/flags, "Cannot define property %s, object is not extensible", ATOM_TEXT(prop)/'
	edit_quickjs "s/JS_ThrowTypeError(ctx, \"could not delete property\")/throw_fixed_property(ctx, JS_PROP_THROW, \"Cannot delete property '%s' of %s\", prop, obj)/"
	edit_quickjs 's/JS_ThrowSyntaxError(ctx, "%s", error_msg)/throw_bad_regexp(ctx, pattern, flags, error_msg)/'

	# A call takes as many arguments as in Node.
	edit_quickjs 's/if (len64 > JS_MAX_LOCAL_VARS) {/if (len64 > MAX_ARGUMENTS) {/'
	edit_quickjs '/"too many arguments in function call/ {N;s/.*/JS_ThrowStackOverflow(ctx);/}'

	# Sorting and joining go through arrays.h.
	edit_quickjs 's/rqsort(array, pos, sizeof(\*array), js_array_cmp_generic, &asc)/sort_slots(array, pos, \&asc)/'
	edit_quickjs 's/^static JSValue js_array_join(/static JSValue join_items(/'

	# Each round of a repeated group starts by clearing the captures inside it.
	edit_quickjs '/the spec tells that if there is no advance when/ i\
		if (quant_max > 1 && last_capture_count != s->capture_count) {\
			if (dbuf_insert(&s->byte_code, last_atom_start, 3)) goto out_of_memory;\
			memcpy(s->byte_code.buf + last_atom_start, (uint8_t[]){REOP_save_reset, last_capture_count, s->capture_count - 1}, 3);\
		}' libregexp.c

	# Of a negative BigInt and a negative number, the one with the greater exponent is the lesser.
	edit_quickjs '/^static int js_bigint_float64_cmp(/,/^}/ s/if (f < e)/if ((f < e) != a_sign)/'

	# JSON.parse accepts only JSON. No function is being compiled while it runs.
	edit_quickjs '/^static __exception int json_next_token(/,/^}/ s/s->token.val = TOK_NUMBER;/if (!is_json_number(s->token.ptr, p)) { js_parse_error(s, "invalid number"); goto fail; } &/'
	edit_quickjs '/^static __exception int js_parse_string(/,/^}/ s#^            c = \*p;$#& if (!s->cur_func \&\& (!strchr("\\"\\\\/bfnrtu", c) || (c == 0x75 \&\& p[1] == 0x7b))) goto invalid_char;#'

	# RegExp.$1 and its kin.
	edit_quickjs '/^static JSValue js_regexp_exec(/,/^}/ s/int prop_flags;/& remember_match(ctx, str_val, capture, capture_count);/'

	# Running out of memory leaves enough to build the error and report it.
	edit_quickjs 's/JS_ThrowInternalError(ctx, "out of memory");/release_reserve(); JS_ThrowRangeError(ctx, "out of memory");/'
	edit_quickjs '/^static void js_trigger_gc(/,/^}/ s/JS_RunGC(rt);/& hold_reserve();/'

	# Modules: compiling one loads nothing, a failed import can be retried, attributes parse.
	edit_quickjs '/^static JSValue __JS_EvalInternal(/,/^}/ s/js_resolve_module(ctx, m) < 0/0/'
	edit_quickjs 's/js_free_modules(ctx, JS_FREE_MODULE_NOT_RESOLVED)/forget_resolutions(ctx)/'
	edit_quickjs 's/\*pvalue = JS_PromiseResult(ctx, promise);/& mark_handled(ctx, promise);/'
	edit_quickjs '/JSAtom js_parse_from_clause(/,/^}/ s/if (next_token(s)) {/if (next_token(s) || parse_import_attributes(s, \&module_name)) {/'
	edit_quickjs "/invalid use of 'import()'/,/OP_import/ s/js_parse_expect(s, ')')/parse_import_options(s) || &/"
	edit_quickjs '/^static __exception int js_parse_\(export\|import\)(/,/^}/ s/if (!token_is_ident(s->token.val))/if (accept_string_name(s) || !token_is_ident(s->token.val))/'
	edit_quickjs 's/val = js_dynamic_import(ctx, /val = import_dynamically(ctx, /'
}

build_quickjs() {
	rm -rf "$QUICKJS_BUILD"
	mkdir -p "$QUICKJS_BUILD"
	cd "$QUICKJS_BUILD" || exit
	cp "$SRC"/quickjs/*.h "$SRC"/quickjs/{quickjs,cutils,dtoa,libregexp,libunicode}.c .
	adapt_quickjs
	# QuickJS needs signed integers to wrap, but not pointers.
	"$CC" "${TARGET_FLAGS[@]}" -O2 -g0 -fwrapv -fno-wrapv-pointer -DNDEBUG -D_GNU_SOURCE \
		-DCONFIG_VERSION="\"$(<"$SRC/quickjs/VERSION")\"" \
		-Wall -Werror -Wno-unused-{function,variable,but-set-variable} -I. -I"$GUEST/c" -I"$GUEST/quickjs" \
		"$GUEST"/quickjs/*.c {cutils,dtoa,libunicode}.c "${COMMON_SOURCES[@]}" \
		"${COMMON_LDFLAGS[@]}" -Wl,-z,stack-size=$QUICKJS_STACK -o linked.wasm
	# Inlining into the interpreter's loop would enlarge every frame of the native stack.
	# Low memory is the far end of the stack, so small constants can become offsets.
	optimize_wasm linked.wasm "$ASSETS/quickjs.wasm" --one-caller-inline-max-function-size=0 --low-memory-unused
}

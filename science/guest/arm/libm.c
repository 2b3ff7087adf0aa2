// glibc's libm, on top of wasi-libc's, with the floating-point flags that wasm does not keep.
// ARM's long double is a double, so sinl is sin.
#define _GNU_SOURCE
#include <complex.h>
#include <float.h>
#include <math.h>

#include "calls.h"
#include "helpers.h"

static int clear_flags(int flags) { return arm_float_flags &= ~flags, 0; }
static int raise_flags(int flags) { return arm_float_flags |= flags, 0; }
static int test_flags(int flags) { return arm_float_flags & flags; }
static int rounding_mode(void) { return 0; } // to the nearest, which is all that wasm has

// Raises the flags for a result that is not a normal number. An infinity from finite arguments
// raises if_infinite, and a result near zero from arguments that are not raises if_tiny.
static void note(double x, double y, double result, u32 if_infinite, u32 if_tiny) {
    if (isnan(result)) {
        arm_float_flags |= isunordered(x, y) ? 0 : FLOAT_INVALID;
    } else if (isfinite(x) && isfinite(y)) {
        arm_float_flags |= isinf(result) ? if_infinite : x != 0 ? if_tiny : 0;
    }
}

#define NOTED(type, call, x, y, if_infinite, if_tiny) \
    type result = call;                               \
    if (!isnormal(result)) {                          \
        note(x, y, result, if_infinite, if_tiny);     \
    }                                                 \
    return result;

#define UNARY(name, if_infinite, if_tiny)                                                         \
    static double arm_##name(double x) { NOTED(double, name(x), x, x, if_infinite, if_tiny) }     \
    static float arm_##name##f(float x) { NOTED(float, name##f(x), x, x, if_infinite, if_tiny) }

#define BINARY(name, second, if_infinite, if_tiny)                                                         \
    static double arm_##name(double x, second(double) y) { NOTED(double, name(x, y), x, y, if_infinite, if_tiny) } \
    static float arm_##name##f(float x, second(float) y) { NOTED(float, name##f(x, y), x, y, if_infinite, if_tiny) }
#define ALIKE(type) type
#define INTEGER(type) int

// Functions with a pole, functions that grow, and functions that also shrink.
#define WITH_POLE(X) X(log) X(log2) X(log10) X(log1p) X(atanh) X(lgamma)
#define GROWING(X) X(sin) X(cos) X(tan) X(asin) X(acos) X(sinh) X(cosh) X(acosh) X(expm1) X(sqrt) X(tgamma)
#define EXPONENTIAL(X) X(exp) X(exp2)
#define DEFINE_WITH_POLE(name) UNARY(name, FLOAT_DIVIDE, 0)
#define DEFINE_GROWING(name) UNARY(name, FLOAT_OVERFLOW, 0)
#define DEFINE_EXPONENTIAL(name) UNARY(name, FLOAT_OVERFLOW, FLOAT_UNDERFLOW)
WITH_POLE(DEFINE_WITH_POLE)
GROWING(DEFINE_GROWING)
EXPONENTIAL(DEFINE_EXPONENTIAL)
BINARY(pow, ALIKE, x == 0 ? FLOAT_DIVIDE : FLOAT_OVERFLOW, FLOAT_UNDERFLOW)
BINARY(hypot, ALIKE, FLOAT_OVERFLOW, 0)
BINARY(fmod, ALIKE, 0, 0)
BINARY(nextafter, ALIKE, FLOAT_OVERFLOW, FLOAT_UNDERFLOW)
BINARY(ldexp, INTEGER, FLOAT_OVERFLOW, result == 0 ? FLOAT_UNDERFLOW : 0)

static void arm_sincos(double x, double *sine, double *cosine) { *sine = arm_sin(x), *cosine = cos(x); }
static void arm_sincosf(float x, float *sine, float *cosine) { *sine = arm_sinf(x), *cosine = cosf(x); }

// wasi-libc takes the logarithm of the rounded modulus, which loses every digit near the unit circle.
static double complex precise_clog(double complex z) {
    double large = fmax(fabs(creal(z)), fabs(cimag(z))), small = fmin(fabs(creal(z)), fabs(cimag(z)));
    if (isunordered(creal(z), cimag(z)) || !isfinite(large) || large == 0) {
        return clog(z);
    }
    if (large < 0.5 || large > 2) {
        double ratio = small / large;
        return CMPLX(log(large) + log1p(ratio * ratio) / 2, carg(z));
    }
    long double excess = ((long double)large * large - 1) + (long double)small * small;
    return CMPLX(log1p(excess) / 2, carg(z));
}

// Its inverse functions are textbook formulas too, so these follow Kahan's "Branch Cuts for Complex
// Elementary Functions", with the special values of C's Annex G.

// Beyond this, 1 is lost beside z, and squares could overflow.
static const double LARGE = 0x1p500;

static bool is_large(double complex z) { return fabs(creal(z)) > LARGE || fabs(cimag(z)) > LARGE; }
static double complex times_i(double complex z) { return CMPLX(-cimag(z), creal(z)); }
static double complex over_i(double complex z) { return CMPLX(cimag(z), -creal(z)); }

static double complex precise_cacos(double complex z) {
    double x = creal(z), y = cimag(z);
    if (is_large(z)) {
        return CMPLX(atan2(fabs(y), x), -copysign(creal(precise_clog(z)) + M_LN2, y));
    }
    if (x == 0 && isnan(y)) {
        return CMPLX(M_PI_2, y);
    }
    double complex below = csqrt(CMPLX(1 - x, -y)), above = csqrt(CMPLX(1 + x, y));
    return CMPLX(2 * atan2(creal(below), creal(above)),
                 asinh(creal(above) * cimag(below) - cimag(above) * creal(below)));
}

static double complex precise_cacosh(double complex z) {
    double complex angle = precise_cacos(z);
    return CMPLX(fabs(cimag(angle)), copysign(creal(angle), cimag(z)));
}

static double complex precise_casinh(double complex z) {
    double x = creal(z), y = cimag(z);
    if (is_large(z)) {
        return CMPLX(copysign(creal(precise_clog(z)) + M_LN2, x), atan2(y, fabs(x)));
    }
    if (isnan(x) && y == 0) {
        return z;
    }
    double complex above = csqrt(CMPLX(1 + y, -x)), below = csqrt(CMPLX(1 - y, x));
    return CMPLX(asinh(creal(above) * cimag(below) - creal(below) * cimag(above)),
                 atan2(y, creal(above) * creal(below) - cimag(above) * cimag(below)));
}

static double complex precise_catanh(double complex z) {
    double x = fabs(creal(z)), y = cimag(z), real, imaginary = copysign(M_PI_2, y);
    if (is_large(z)) {
        double half = hypot(x / 2, y / 2);
        real = isinf(x) || isinf(y) ? 0 : x / 4 / half / half;
        imaginary = isnan(y) || (isnan(x) && !isinf(y)) ? NAN : imaginary;
    } else if (x == 1 && fabs(y) < 1 / LARGE) {
        real = (M_LN2 - log(fabs(y))) / 2;
        imaginary = y == 0 ? y : imaginary / 2;
    } else {
        real = x == 0 ? 0 : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        imaginary = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return CMPLX(copysign(real, creal(z)), imaginary);
}

// ARM passes a complex number as two reals, and returns it through a pointer that comes first.
// Floats are worked out as doubles.
static double complex noted_complex(double x, double y, double complex result, u32 if_infinite) {
    note(x, y, creal(result), if_infinite, 0);
    note(x, y, cimag(result), if_infinite, 0);
    return result;
}

#define COMPLEX(name, call, if_infinite)                                      \
    static void arm_##name(double complex *out, double x, double y) {         \
        double complex z = CMPLX(x, y);                                       \
        *out = noted_complex(x, y, call, if_infinite);                        \
    }                                                                         \
    static void arm_##name##f(float complex *out, float x, float y) {         \
        double complex wide;                                                  \
        arm_##name(&wide, x, y);                                              \
        *out = CMPLXF(arm_to_float(creal(wide)), arm_to_float(cimag(wide)));  \
    }

COMPLEX(clog, precise_clog(z), FLOAT_DIVIDE)
COMPLEX(cexp, cexp(z), FLOAT_OVERFLOW)
COMPLEX(csqrt, csqrt(z), 0)
COMPLEX(csin, csin(z), FLOAT_OVERFLOW)
COMPLEX(ccos, ccos(z), FLOAT_OVERFLOW)
COMPLEX(ctan, ctan(z), FLOAT_OVERFLOW)
COMPLEX(csinh, csinh(z), FLOAT_OVERFLOW)
COMPLEX(ccosh, ccosh(z), FLOAT_OVERFLOW)
COMPLEX(ctanh, ctanh(z), FLOAT_OVERFLOW)
COMPLEX(casin, over_i(precise_casinh(times_i(z))), 0)
COMPLEX(cacos, precise_cacos(z), 0)
COMPLEX(catan, over_i(precise_catanh(times_i(z))), FLOAT_DIVIDE)
COMPLEX(casinh, precise_casinh(z), 0)
COMPLEX(cacosh, precise_cacosh(z), 0)
COMPLEX(catanh, precise_catanh(z), FLOAT_DIVIDE)

static void arm_cpow(double complex *out, double x, double y, double u, double v) {
    double complex result = cexp(CMPLX(u, v) * precise_clog(CMPLX(x, y)));
    *out = isfinite(u) && isfinite(v) ? noted_complex(x, y, result, FLOAT_OVERFLOW) : result;
}

static void arm_cpowf(float complex *out, float x, float y, float u, float v) {
    double complex wide;
    arm_cpow(&wide, x, y, u, v);
    *out = CMPLXF(arm_to_float(creal(wide)), arm_to_float(cimag(wide)));
}

#define FAMILY(name, of_double, of_float) {name, of_double}, {name "l", of_double}, {name "f", of_float},
#define OURS(name) FAMILY(#name, arm_##name, arm_##name##f)
#define SAME(name) FAMILY(#name, name, name##f)

const arm_export arm_libm[] = {
    {"feclearexcept", clear_flags}, {"feraiseexcept", raise_flags}, {"fetestexcept", test_flags},
    {"fegetround", rounding_mode},
    WITH_POLE(OURS) GROWING(OURS) EXPONENTIAL(OURS)
    OURS(pow) OURS(hypot) OURS(fmod) OURS(nextafter) OURS(ldexp) OURS(sincos)
    SAME(atan) SAME(atan2) SAME(tanh) SAME(asinh) SAME(cbrt) SAME(erf) SAME(erfc) SAME(fabs) SAME(copysign)
    SAME(floor) SAME(ceil) SAME(trunc) SAME(rint) SAME(round) SAME(lround) SAME(lrint)
    SAME(fmin) SAME(fmax) SAME(fma) SAME(frexp) SAME(modf) SAME(ilogb)
    FAMILY("cabs", arm_hypot, arm_hypotf)
    OURS(clog) OURS(cexp) OURS(csqrt) OURS(cpow) OURS(csin) OURS(ccos) OURS(ctan) OURS(csinh) OURS(ccosh)
    OURS(ctanh) OURS(casin) OURS(cacos) OURS(catan) OURS(casinh) OURS(cacosh) OURS(catanh)
    {0},
};

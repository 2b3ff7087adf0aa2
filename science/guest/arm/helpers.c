// The rare halves of helpers.h: floating-point flags, and conversions that may be out of range.
#include "helpers.h"

#include <float.h>
#include <math.h>

u32 arm_float_flags;

void arm_note_sum(double a, double b, double result) {
    if (isnan(result) && !isunordered(a, b)) {
        arm_float_flags |= FLOAT_INVALID;
    } else if (isinf(result) && isfinite(a) && isfinite(b)) {
        arm_float_flags |= FLOAT_OVERFLOW;
    }
}

// A tiny result underflows only if it is also inexact. Scaled by this, it can be checked.
static const double UPSCALE = 0x1p600;

void arm_note_product(double a, double b, double result) {
    if (!isfinite(result)) {
        arm_note_sum(a, b, result);
    } else if (a != 0 && b != 0) {
        double small = fmin(fabs(a), fabs(b)), large = fmax(fabs(a), fabs(b));
        if (result == 0 || fma(small * UPSCALE, large, -fabs(result) * UPSCALE) != 0) {
            arm_float_flags |= FLOAT_UNDERFLOW;
        }
    }
}

void arm_note_quotient(double a, double b, double result) {
    if (b == 0 && a != 0 && isfinite(a)) {
        arm_float_flags |= FLOAT_DIVIDE;
    } else if (!isfinite(result)) {
        arm_note_sum(a, b, result);
    } else if (a != 0 && isfinite(b) && fma(result * UPSCALE, b, -a * UPSCALE) != 0) {
        arm_float_flags |= FLOAT_UNDERFLOW;
    }
}

void arm_note_float_product(float a, float b, float result) {
    if (!isfinite(result)) {
        arm_note_sum(a, b, result);
    } else if ((double)a * b != result) {
        arm_float_flags |= FLOAT_UNDERFLOW;
    }
}

void arm_note_float_quotient(float a, float b, float result) {
    if (!isfinite(result)) {
        arm_note_quotient(a, b, result);
    } else if (isfinite(b) && (double)result * b != a) {
        arm_float_flags |= FLOAT_UNDERFLOW;
    }
}

int32_t arm_to_int(double value) {
    if (value > INT32_MIN - 1.0 && value < 0x1p31) {
        return value;
    }
    arm_float_flags |= FLOAT_INVALID;
    return INT32_MIN;
}

int64_t arm_to_long(double value) {
    if (value >= -0x1p63 && value < 0x1p63) {
        return value;
    }
    arm_float_flags |= FLOAT_INVALID;
    return INT64_MIN;
}

u64 arm_to_unsigned_long(double value) {
    return value >= 0x1p63 ? (u64)arm_to_long(value - 0x1p63) ^ 1ull << 63 : (u64)arm_to_long(value);
}

float arm_to_float(double value) {
    float result = value;
    if (isinf(result) && isfinite(value)) {
        arm_float_flags |= FLOAT_OVERFLOW;
    } else if (fabsf(result) < FLT_MIN && result != value) {
        arm_float_flags |= FLOAT_UNDERFLOW;
    }
    return result;
}

void arm_divided_by_zero(void) { arm_stop(0, "compiled code divided an integer by zero"); }

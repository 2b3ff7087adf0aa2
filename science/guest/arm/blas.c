// The BLAS kernel in which linear algebra spends most of its time, in wasm. It takes the usual
// case, and leaves the rest, with every complaint about arguments, to Debian's own.
#include <math.h>
#include <string.h>

#include "calls.h"

// y += factor * x
static inline void add_scaled(int count, double factor, const double *x, double *y) {
#pragma clang loop unroll_count(4)
    for (int i = 0; i < count; i++) {
        y[i] += factor * x[i];
    }
}

static inline double dot(int count, const double *x, const double *y, int y_step) {
    double sum = 0;
#pragma clang loop unroll_count(4)
    for (int i = 0; i < count; i++) {
        sum += x[i] * y[i * y_step];
    }
    return sum;
}

// Reports whether sums of products of a matrix's elements are sure to raise no floating-point flag.
static bool is_tame(int rows, int columns, const double *matrix, int stride) {
    for (int j = 0; j < columns; j++) {
        for (int i = 0; i < rows; i++) {
            double size = fabs(matrix[j * stride + i]);
            if (!(size < 0x1p300) || (size < 0x1p-300 && size != 0)) {
                return false;
            }
        }
    }
    return true;
}

// Fortran passes everything by address.
typedef void dgemm(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
                   const int *, const double *, const int *, const double *, double *, const int *, int, int);

static dgemm *debian_dgemm;

void arm_note_replaced(const char *name, u32 address) {
    if (strcmp(name, "dgemm_") == 0) {
        debian_dgemm = (dgemm *)(uintptr_t)address;
    }
}

// C = alpha * op(A) * op(B) + beta * C, summed in the reference implementation's order.
static void multiply_matrices(const char *op_a, const char *op_b, const int *rows, const int *columns,
                              const int *depth, const double *alpha, const double *a, const int *lda,
                              const double *b, const int *ldb, const double *beta, double *c, const int *ldc) {
    int m = *rows, n = *columns, k = *depth;
    bool turn_a = (*op_a | 0x20) == 't', turn_b = (*op_b | 0x20) == 't';
    int a_rows = turn_a ? k : m, b_rows = turn_b ? n : k;
    bool usual = (turn_a || (*op_a | 0x20) == 'n') && (turn_b || (*op_b | 0x20) == 'n') && m > 0 && n > 0 &&
                 k > 0 && *lda >= a_rows && *ldb >= b_rows && *ldc >= m && fabs(*alpha) == 1 &&
                 (*beta == 0 || (*beta == 1 && is_tame(m, n, c, *ldc))) &&
                 is_tame(a_rows, turn_a ? m : k, a, *lda) && is_tame(b_rows, turn_b ? k : n, b, *ldb);
    if (!usual) {
        debian_dgemm(op_a, op_b, rows, columns, depth, alpha, a, lda, b, ldb, beta, c, ldc, 1, 1);
        return;
    }
    int b_step = turn_b ? *ldb : 1;
    for (int j = 0; j < n; j++, c += *ldc, b += turn_b ? 1 : *ldb) {
        for (int i = 0; i < m; i++) {
            if (turn_a) {
                double product = *alpha * dot(k, a + i * *lda, b, b_step);
                c[i] = *beta == 0 ? product : product + c[i];
            } else if (*beta == 0) {
                c[i] = 0;
            }
        }
        for (int l = 0; !turn_a && l < k; l++) {
            add_scaled(m, *alpha * b[l * b_step], a + l * *lda, c);
        }
    }
}

const arm_export arm_blas[] = {
    {"dgemm_", multiply_matrices},
    {0},
};

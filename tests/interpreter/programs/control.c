#include <stdarg.h>
#include <stdio.h>

static int total;
static int bump(void) { return ++total; }
static int ackermann(int m, int n) {
    return !m ? n + 1 : !n ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
}
static long depth(long n) { int local[2] = {n, 0}; return n ? depth(n - 1) + local[0] : 0; }
static double apply(double (*f)(double), int x) { return f(x); }
static double half(double x) { return x / 2; }
static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int result = 0;
    while (count--) result += va_arg(list, int);
    va_end(list);
    return result;
}
static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
}

int main(int argc, char **argv) {
    for (int i = 0; i < 6; i++) {
        switch (i) {
        case 0: putchar('a');
        case 1: putchar('b'); break;
        default: putchar('d');
        case 4: continue;
        }
        putchar('.');
    }
    int n = 0;
    goto inside;
    while (n < 3) {
        putchar('x');
    inside:
        n++;
    }
    do { if (n == 5) continue; putchar('0' + n); } while (++n < 7);
    total += bump();
    say("\n%d %d %ld %g %d %d\n", total, ackermann(2, 3), depth(20000), apply(half, 3), sum(3, 1, 2, 4), argc);
    printf("%d %d\n", bump(), bump());
    printf("%d\n", ({ int s = 0; for (int i = 0; i < 4; i++) s += i; s; }));
}

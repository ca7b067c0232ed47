/* The greatest common divisor of two numbers, by Euclid's algorithm. */
#include <stdio.h>

int main(void) {
    long a, b, rest;
    scanf("%ld %ld", &a, &b);
    while (b != 0) {
        rest = a % b;
        a = b;
        b = rest;
    }
    printf("%ld\n", a);
    return 0;
}

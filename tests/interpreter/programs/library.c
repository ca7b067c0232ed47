#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_tens(const void *a, const void *b) { return *(int *) a / 10 - *(int *) b / 10; }

int main(void) {
    printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%x|%#X|%#o|%u|%hhd|%lld]\n", 42, 42, -42, 1, 1, 7, 255, 255, 8, -1, 200, -1LL);
    printf("[%8.3f|%-8.1f|%e|%g|%g|%010.2f|%*d|%.*s|%5s|%c|%%]\n", 3.14159, 2.25, 1234.5, 1e-5, 100000.0, -1.5, 4, 7, 2, "abc", "ab", 'z');
    int a, b, used;
    char word[16], rest[32], letter;
    double real;
    int count = sscanf(" 12,0x1f abc 2.5e1 ;tail end", "%d,%i %2s%c %lf ;%n%[^\n]", &a, &b, word, &letter, &real, &used, rest);
    printf("%d %d %d %s %c %g %d %s\n", count, a, b, word, letter, real, used, rest);
    printf("%d %d\n", sscanf("x", "%d", &a), sscanf("  ", "%d", &a));
    char *end, text[40] = "one, two,,three";
    long parsed = strtol("  -77z", &end, 8);
    printf("%ld %s %d %g\n", parsed, end, atoi("12abc"), atof("1.5e2x"));
    for (char *token = strtok(text, ", "); token; token = strtok(NULL, ", ")) puts(token);
    strncat(strcpy(text, "ab"), "cdef", 2);
    printf("%s %zu %s %s %d %zu\n", text, strlen(text), strchr(text, 'c'), strstr(text, "bc"), strcmp(text, "abd") < 0, strspn(text, "ba"));
    printf("%d %s\n", snprintf(word, 4, "%d", 123456), word);
    printf("%d %d %c\n", !!isdigit('7'), !!isspace('x'), toupper('q'));
    int values[] = {31, 12, 35, 10, 24}, key = 20;
    qsort(values, 5, sizeof *values, by_tens);
    for (int i = 0; i < 5; i++) printf("%d ", values[i]);
    printf("%d\n", *(int *) bsearch(&key, values, 5, sizeof *values, by_tens));
    double minus = -2.5, zero = 0;
    printf("%g %g %g %g %g %g %g\n", round(minus), rint(minus), floor(minus), fmod(minus, 2), pow(2, 0.5), log(zero), hypot(3, 4));
    int endless = INFINITY, least = -1e18;
    printf("%d %d %d\n", endless, least, rand());
    srand(42);
    printf("%d %d\n", rand() % 1000, div(7, -2).rem);
    FILE *file = fopen("scratch.txt", "w");
    fprintf(file, "10 20\nline two\n");
    fclose(file);
    file = fopen("scratch.txt", "r");
    fscanf(file, "%d %d ", &a, &b);
    ungetc(fgetc(file), file);
    printf("%d %s", a + b, fgets(rest, sizeof rest, file));
    count = fgetc(file);
    printf("%d %d %d\n", count, !!feof(file), fopen("absent.txt", "r") == NULL);
}

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each thing sought lies at every distance from the start of a long text. */
int main(void) {
    static char text[1000];
    unsigned sum = 0;
    for (int at = 170; at < 830; at++) {
        char *end;
        memset(text, ' ', 999);
        memcpy(text + at, "-0x1fz", 6);
        sum = sum * 31 + strtol(text, &end, 0), sum += end - text;
        sum = sum * 31 + (strchr(text, 'f') - text) + (strstr(text, "x1f") - text);
        sum = sum * 31 + strspn(text, " -") + strcspn(text, "z1") + strcspn(text, "");
        sum = sum * 31 + ((char *)memchr(text, 'z', 5000) - text) + !memchr(text, 'z', at + 5);
        memcpy(text + at, "12.5e+2 ", 8);
        sum = sum * 31 + (int)strtod(text, &end), sum += end - text;
        memcpy(text + at, "-infinity", 9);
        sum = sum * 31 + (strtod(text, &end) < 0), sum += end - text;
    }
    printf("%u %d %d %d\n", sum, !strchr(text, 'q'), !strstr(text, "q"), (int)(strchr(text, 0) - text));

    int *all = NULL, count = 0;
    for (; count < 200; count++) {
        all = realloc(all, (count + 1) * 500 * sizeof *all);
        all[count * 500 + 499] = count;
    }
    all = realloc(all, 150 * 500 * sizeof *all);
    for (sum = 0, count = 0; count < 150; count++) sum += all[count * 500 + 499];
    printf("%u\n", sum);
    free(all);
}

/* Says whether a year has a 29th of February. */
#include <stdio.h>

static int is_leap(int year) {
    return (year % 4 == 0 && year % 100 != 0) || year % 400 == 0;
}

int main(void) {
    int year;
    scanf("%d", &year);
    puts(is_leap(year) ? "leap" : "common");
    return 0;
}

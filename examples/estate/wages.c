/* A week's pay: hours past the fortieth earn half as much again. */
#include <stdio.h>

#define FULL_WEEK 40

int main(void) {
    int hours;
    double rate, pay;
    scanf("%d", &hours);
    scanf("%lf", &rate);
    pay = hours * rate;
    if (hours > FULL_WEEK)
        pay += (hours - FULL_WEEK) * rate * 0.5;
    printf("%.2f\n", pay);
    return 0;
}

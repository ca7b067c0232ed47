#include <stdio.h>

struct item {
    char code[6];
    int count;
    double price;
};

static double value_of(const struct item *item) {
    return item->count * item->price;
}

int main(void) {
    struct item item;
    double total = 0;
    int empty = 0;
    while (scanf("%5s %d %lf", item.code, &item.count, &item.price) == 3) {
        if (item.count == 0)
            empty++;
        else
            total += value_of(&item);
    }
    printf("%d out of stock\n", empty);
    printf("%.2f in stock\n", total);
    return 0;
}

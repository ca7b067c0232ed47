#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { short x; long y; char name[5]; };
union word { unsigned whole; unsigned char bytes[4]; float real; };
struct flags { unsigned low : 3; int signed_part : 4; unsigned high : 9; };
struct node { int value; struct node *next; };

static int table[2][3] = {{1, 2, 3}, [1][2] = 9};
static int *middle = &table[0][1];
static const char *names[] = {"zero", "one"};
static long huge[50000000];

static struct point moved(struct point p, int by) { p.x += by; return p; }
static int counter(void) { static int calls = 10; return calls++; }
static int corner(int n, int m, int grid[n][m]) { return grid[n - 1][m - 1]; }

int main(void) {
    struct point p = {1, 2, "abc"}, q = moved(p, 4);
    printf("%d %d %s %zu %d\n", p.x, q.x, q.name, sizeof q, moved(q, 1).x);
    union word w = {0x3fc00000};
    printf("%d %g\n", w.bytes[3], w.real);
    struct flags f = {9, 9, 300};
    f.low--;
    printf("%d %d %d\n", f.low, f.signed_part, f.high);
    printf("%d %d %s %td\n", middle[1], table[1][2], names[1], &table[1][2] - middle);
    counter();
    printf("%d\n", counter());
    huge[49999999] = 7;
    memset(huge + 10, 1, 8000000);
    memcpy(huge, huge + 1000000, 9000);
    printf("%ld %lx %ld\n", huge[49999999], huge[9], huge[10]);
    for (int n = 1; n < 4; n++) {
        int grid[n][n + 1];
        for (int i = 0; i < n * (n + 1); i++) grid[i / (n + 1)][i % (n + 1)] = i;
        printf("%zu %d\n", sizeof grid, corner(n, n + 1, grid));
    }
    struct node *list = NULL;
    for (int i = 0; i < 3; i++) {
        struct node *head = malloc(sizeof *head);
        *head = (struct node){i, list};
        list = head;
    }
    printf("%d %d\n", list->next->value, list->next->next->next == NULL);
    struct point queue[3], *back = queue;
    int last = 1;
    *back++ = (struct point){7, 8};
    queue[last++] = (struct point){5, 6};
    printf("%td %d %ld %d\n", back - queue, last, queue[0].y, queue[1].x);
    int *grown = calloc(2, sizeof(int));
    grown[1] = 5;
    grown = realloc(grown, 100 * sizeof(int));
    printf("%d\n", grown[0] + grown[1]);
    free(grown);
    float third = 1.0f / 3;
    double zero = 0;
    unsigned char small = 250;
    small += 10;
    printf("%.10f %f %d %d %d %u\n", third, 1 / zero, (int) -2.9, small, -7 % 3, -1u / 2);
    __int128 wide = (__int128) 1 << 100;
    printf("%lld\n", (long long) (wide / 1000000007 % 1000003));
    return 0;
}
